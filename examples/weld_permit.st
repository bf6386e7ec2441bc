(* A PLC's side of Weld Monitor, in IEC 61131-3 Structured Text. It has not run on a PLC.
   Call it in each cycle. Have the Modbus client read registers 0 to 19 into FromMonitor, and write
   ToMonitor to registers 100 to 111, every 20 ms. This is a quality stop, not a safety function. *)
FUNCTION_BLOCK WeldPermit
VAR_INPUT
    FromMonitor : ARRAY[0..19] OF UINT;
    Written : BOOL;      (* true for one cycle after each write *)
    ArcWanted : BOOL;    (* from the welding program *)
    Job : UINT;
    ResetButton : BOOL;
END_VAR
VAR_OUTPUT
    ArcEnable : BOOL;    (* to the power source's start signal *)
    BrokenOff : BOOL;    (* stop the robot, and set the part aside *)
    ToMonitor : ARRAY[0..11] OF UINT;
END_VAR
VAR
    LastBeat : UINT;
    StandsStill : TON;
    HasBeaten, Permit : BOOL;
    Reading : INT;
END_VAR

(* A failed read leaves the heartbeat as it was, so this also catches a cut cable. *)
StandsStill(IN := FromMonitor[1] = LastBeat, PT := T#250ms);
HasBeaten := HasBeaten OR (FromMonitor[1] <> LastBeat AND LastBeat <> 0);
LastBeat := FromMonitor[1];
Permit := HasBeaten AND NOT StandsStill.Q
    AND FromMonitor[0] = 1      (* the map's version *)
    AND FromMonitor[2] = 1      (* the permit *)
    AND FromMonitor[17] = 0;    (* no rehearsal *)

(* A permit that returns must not light the arc again. *)
IF ArcWanted AND NOT Permit THEN
    BrokenOff := TRUE;
ELSIF ResetButton AND NOT ArcWanted THEN
    BrokenOff := FALSE;
END_IF;
ArcEnable := ArcWanted AND Permit AND NOT BrokenOff;

IF Written THEN
    ToMonitor[0] := ToMonitor[0] MOD 60000 + 1;
END_IF;
ToMonitor[1] := SEL(ArcEnable, UINT#1, UINT#2);
ToMonitor[2] := Job;
FOR Reading := 3 TO 6 DO
    ToMonitor[Reading] := 65535;    (* none; put in current, voltage, wire feed and speed *)
END_FOR;
ToMonitor[7] := BOOL_TO_UINT(ResetButton);
END_FUNCTION_BLOCK
