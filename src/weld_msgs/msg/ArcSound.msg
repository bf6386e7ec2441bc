# What the microphone heard in one window. There are ten a second. NaN was not measured.

std_msgs/Header header      # stamped with the window's end
float64 end_s               # s of sound heard since the node started
bool arc_on
string label                # good, a defect, anomaly, no_arc or unknown
NamedValue[] probabilities  # of each class, 0 to 1; empty if the window was not judged
float64 anomaly_score       # above 1, unlike the sound that the model learnt from
float64 level_db            # dB of full scale, RMS below 8 kHz, over the last 0.1 s
float64 f0_hz               # Hz, over the last 0.5 s
float64 hnr_db              # dB, harmonics to noise, over the last 0.5 s
float64 short_circuit_hz    # Hz, over the last 0.5 s
float64 regularity          # of the short circuits: 1 for clockwork, about 0 for chance
float32[] mel_db            # dB of full scale in 40 mel bands from 100 to 7500 Hz
