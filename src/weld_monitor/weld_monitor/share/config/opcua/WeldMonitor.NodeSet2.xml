<?xml version='1.0' encoding='utf-8'?>
<UANodeSet xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:uax="http://opcfoundation.org/UA/2008/02/Types.xsd" xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns="http://opcfoundation.org/UA/2011/03/UANodeSet.xsd">
  <NamespaceUris>
    <Uri>urn:weld-monitor</Uri>
  </NamespaceUris>
  <Models>
    <Model ModelUri="urn:weld-monitor" Version="1.0.0" PublicationDate="2027-01-01T00:00:00Z">
      <RequiredModel ModelUri="http://opcfoundation.org/UA/" Version="1.04.7" PublicationDate="2020-07-15T00:00:00Z" />
    </Model>
  </Models>
  <Aliases>
    <Alias Alias="Boolean">i=1</Alias>
    <Alias Alias="UInt32">i=7</Alias>
    <Alias Alias="Double">i=11</Alias>
    <Alias Alias="String">i=12</Alias>
    <Alias Alias="DateTime">i=13</Alias>
    <Alias Alias="LocalizedText">i=21</Alias>
    <Alias Alias="Organizes">i=35</Alias>
    <Alias Alias="HasModellingRule">i=37</Alias>
    <Alias Alias="HasTypeDefinition">i=40</Alias>
    <Alias Alias="GeneratesEvent">i=41</Alias>
    <Alias Alias="HasSubtype">i=45</Alias>
    <Alias Alias="HasProperty">i=46</Alias>
    <Alias Alias="HasComponent">i=47</Alias>
    <Alias Alias="HasNotifier">i=48</Alias>
    <Alias Alias="Argument">i=296</Alias>
    <Alias Alias="EUInformation">i=887</Alias>
  </Aliases>
  <UADataType NodeId="ns=1;s=ActionEnum" BrowseName="1:ActionEnum">
    <DisplayName>ActionEnum</DisplayName>
    <Description>ActionEnum</Description>
    <References>
      <Reference ReferenceType="HasSubtype" IsForward="false">i=29</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=ActionEnum.EnumStrings</Reference>
    </References>
    <Definition Name="ActionEnum">
      <Field Name="Stop" Value="0" />
      <Field Name="Continue" Value="1" />
      <Field Name="Adjust" Value="2" />
    </Definition>
  </UADataType>
  <UAVariable NodeId="ns=1;s=ActionEnum.EnumStrings" BrowseName="0:EnumStrings" ParentNodeId="ns=1;s=ActionEnum" ValueRank="1" DataType="LocalizedText">
    <DisplayName>EnumStrings</DisplayName>
    <Description>EnumStrings</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=ActionEnum</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ListOfLocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>Stop</uax:Text>
        </uax:LocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>Continue</uax:Text>
        </uax:LocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>Adjust</uax:Text>
        </uax:LocalizedText>
      </uax:ListOfLocalizedText>
    </Value>
  </UAVariable>
  <UADataType NodeId="ns=1;s=PhaseEnum" BrowseName="1:PhaseEnum">
    <DisplayName>PhaseEnum</DisplayName>
    <Description>PhaseEnum</Description>
    <References>
      <Reference ReferenceType="HasSubtype" IsForward="false">i=29</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PhaseEnum.EnumStrings</Reference>
    </References>
    <Definition Name="PhaseEnum">
      <Field Name="Idle" Value="0" />
      <Field Name="Ignition" Value="1" />
      <Field Name="Main" Value="2" />
      <Field Name="Crater" Value="3" />
      <Field Name="Scan" Value="4" />
    </Definition>
  </UADataType>
  <UAVariable NodeId="ns=1;s=PhaseEnum.EnumStrings" BrowseName="0:EnumStrings" ParentNodeId="ns=1;s=PhaseEnum" ValueRank="1" DataType="LocalizedText">
    <DisplayName>EnumStrings</DisplayName>
    <Description>EnumStrings</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PhaseEnum</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ListOfLocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>Idle</uax:Text>
        </uax:LocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>Ignition</uax:Text>
        </uax:LocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>Main</uax:Text>
        </uax:LocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>Crater</uax:Text>
        </uax:LocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>Scan</uax:Text>
        </uax:LocalizedText>
      </uax:ListOfLocalizedText>
    </Value>
  </UAVariable>
  <UADataType NodeId="ns=1;s=ArcEnum" BrowseName="1:ArcEnum">
    <DisplayName>ArcEnum</DisplayName>
    <Description>ArcEnum</Description>
    <References>
      <Reference ReferenceType="HasSubtype" IsForward="false">i=29</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=ArcEnum.EnumStrings</Reference>
    </References>
    <Definition Name="ArcEnum">
      <Field Name="Unknown" Value="0" />
      <Field Name="Off" Value="1" />
      <Field Name="On" Value="2" />
    </Definition>
  </UADataType>
  <UAVariable NodeId="ns=1;s=ArcEnum.EnumStrings" BrowseName="0:EnumStrings" ParentNodeId="ns=1;s=ArcEnum" ValueRank="1" DataType="LocalizedText">
    <DisplayName>EnumStrings</DisplayName>
    <Description>EnumStrings</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=ArcEnum</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ListOfLocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>Unknown</uax:Text>
        </uax:LocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>Off</uax:Text>
        </uax:LocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>On</uax:Text>
        </uax:LocalizedText>
      </uax:ListOfLocalizedText>
    </Value>
  </UAVariable>
  <UADataType NodeId="ns=1;s=ResultEvaluationEnum" BrowseName="1:ResultEvaluationEnum">
    <DisplayName>ResultEvaluationEnum</DisplayName>
    <Description>ResultEvaluationEnum</Description>
    <References>
      <Reference ReferenceType="HasSubtype" IsForward="false">i=29</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=ResultEvaluationEnum.EnumStrings</Reference>
    </References>
    <Definition Name="ResultEvaluationEnum">
      <Field Name="Undefined" Value="0" />
      <Field Name="OK" Value="1" />
      <Field Name="NotOK" Value="2" />
      <Field Name="NotDecidable" Value="3" />
    </Definition>
  </UADataType>
  <UAVariable NodeId="ns=1;s=ResultEvaluationEnum.EnumStrings" BrowseName="0:EnumStrings" ParentNodeId="ns=1;s=ResultEvaluationEnum" ValueRank="1" DataType="LocalizedText">
    <DisplayName>EnumStrings</DisplayName>
    <Description>EnumStrings</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=ResultEvaluationEnum</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ListOfLocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>Undefined</uax:Text>
        </uax:LocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>OK</uax:Text>
        </uax:LocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>NotOK</uax:Text>
        </uax:LocalizedText>
        <uax:LocalizedText>
          <uax:Locale />
          <uax:Text>NotDecidable</uax:Text>
        </uax:LocalizedText>
      </uax:ListOfLocalizedText>
    </Value>
  </UAVariable>
  <UAObjectType NodeId="ns=1;s=WeldResultEventType" BrowseName="1:WeldResultEventType">
    <DisplayName>WeldResultEventType</DisplayName>
    <Description>WeldResultEventType</Description>
    <References>
      <Reference ReferenceType="HasSubtype" IsForward="false">i=2041</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.ResultId</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.ResultEvaluation</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.ResultEvaluationDetails</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.PartId</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.JobId</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.CreationTime</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.IsSimulated</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.Shadow</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.Sender</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.StepId</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.Weld</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.Repairs</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.Causes</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.DurationS</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.LengthMm</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.StopMm</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.ScannedMm</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.LayerHeightMm</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=WeldResultEventType.FillPercent</Reference>
      <Reference ReferenceType="GeneratesEvent" IsForward="false">ns=1;s=WeldMonitor</Reference>
    </References>
  </UAObjectType>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.ResultId" BrowseName="1:ResultId" ParentNodeId="ns=1;s=WeldResultEventType" DataType="String">
    <DisplayName>ResultId</DisplayName>
    <Description>ResultId</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.ResultEvaluation" BrowseName="1:ResultEvaluation" ParentNodeId="ns=1;s=WeldResultEventType" DataType="ns=1;s=ResultEvaluationEnum">
    <DisplayName>ResultEvaluation</DisplayName>
    <Description>ResultEvaluation</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.ResultEvaluationDetails" BrowseName="1:ResultEvaluationDetails" ParentNodeId="ns=1;s=WeldResultEventType" DataType="LocalizedText">
    <DisplayName>ResultEvaluationDetails</DisplayName>
    <Description>ResultEvaluationDetails</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.PartId" BrowseName="1:PartId" ParentNodeId="ns=1;s=WeldResultEventType" DataType="String">
    <DisplayName>PartId</DisplayName>
    <Description>PartId</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.JobId" BrowseName="1:JobId" ParentNodeId="ns=1;s=WeldResultEventType" DataType="String">
    <DisplayName>JobId</DisplayName>
    <Description>JobId</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.CreationTime" BrowseName="1:CreationTime" ParentNodeId="ns=1;s=WeldResultEventType" DataType="DateTime">
    <DisplayName>CreationTime</DisplayName>
    <Description>CreationTime</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.IsSimulated" BrowseName="1:IsSimulated" ParentNodeId="ns=1;s=WeldResultEventType" DataType="Boolean">
    <DisplayName>IsSimulated</DisplayName>
    <Description>IsSimulated</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.Shadow" BrowseName="1:Shadow" ParentNodeId="ns=1;s=WeldResultEventType" DataType="Boolean">
    <DisplayName>Shadow</DisplayName>
    <Description>Shadow</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.Sender" BrowseName="1:Sender" ParentNodeId="ns=1;s=WeldResultEventType" DataType="String">
    <DisplayName>Sender</DisplayName>
    <Description>Sender</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.StepId" BrowseName="1:StepId" ParentNodeId="ns=1;s=WeldResultEventType" DataType="String">
    <DisplayName>StepId</DisplayName>
    <Description>StepId</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.Weld" BrowseName="1:Weld" ParentNodeId="ns=1;s=WeldResultEventType" DataType="UInt32">
    <DisplayName>Weld</DisplayName>
    <Description>Weld</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.Repairs" BrowseName="1:Repairs" ParentNodeId="ns=1;s=WeldResultEventType" DataType="UInt32">
    <DisplayName>Repairs</DisplayName>
    <Description>Repairs</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.Causes" BrowseName="1:Causes" ParentNodeId="ns=1;s=WeldResultEventType" ValueRank="1" DataType="String">
    <DisplayName>Causes</DisplayName>
    <Description>Causes</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.DurationS" BrowseName="1:DurationS" ParentNodeId="ns=1;s=WeldResultEventType" DataType="Double">
    <DisplayName>DurationS</DisplayName>
    <Description>DurationS</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.LengthMm" BrowseName="1:LengthMm" ParentNodeId="ns=1;s=WeldResultEventType" DataType="Double">
    <DisplayName>LengthMm</DisplayName>
    <Description>LengthMm</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.StopMm" BrowseName="1:StopMm" ParentNodeId="ns=1;s=WeldResultEventType" DataType="Double">
    <DisplayName>StopMm</DisplayName>
    <Description>StopMm</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.ScannedMm" BrowseName="1:ScannedMm" ParentNodeId="ns=1;s=WeldResultEventType" DataType="Double">
    <DisplayName>ScannedMm</DisplayName>
    <Description>ScannedMm</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.LayerHeightMm" BrowseName="1:LayerHeightMm" ParentNodeId="ns=1;s=WeldResultEventType" DataType="Double">
    <DisplayName>LayerHeightMm</DisplayName>
    <Description>LayerHeightMm</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=WeldResultEventType.FillPercent" BrowseName="1:FillPercent" ParentNodeId="ns=1;s=WeldResultEventType" DataType="Double">
    <DisplayName>FillPercent</DisplayName>
    <Description>FillPercent</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAObjectType NodeId="ns=1;s=PartResultEventType" BrowseName="1:PartResultEventType">
    <DisplayName>PartResultEventType</DisplayName>
    <Description>PartResultEventType</Description>
    <References>
      <Reference ReferenceType="HasSubtype" IsForward="false">i=2041</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PartResultEventType.ResultId</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PartResultEventType.ResultEvaluation</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PartResultEventType.ResultEvaluationDetails</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PartResultEventType.PartId</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PartResultEventType.JobId</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PartResultEventType.CreationTime</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PartResultEventType.IsSimulated</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PartResultEventType.Shadow</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PartResultEventType.Sender</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PartResultEventType.Welds</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=PartResultEventType.MissingSeams</Reference>
      <Reference ReferenceType="GeneratesEvent" IsForward="false">ns=1;s=WeldMonitor</Reference>
    </References>
  </UAObjectType>
  <UAVariable NodeId="ns=1;s=PartResultEventType.ResultId" BrowseName="1:ResultId" ParentNodeId="ns=1;s=PartResultEventType" DataType="String">
    <DisplayName>ResultId</DisplayName>
    <Description>ResultId</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=PartResultEventType.ResultEvaluation" BrowseName="1:ResultEvaluation" ParentNodeId="ns=1;s=PartResultEventType" DataType="ns=1;s=ResultEvaluationEnum">
    <DisplayName>ResultEvaluation</DisplayName>
    <Description>ResultEvaluation</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=PartResultEventType.ResultEvaluationDetails" BrowseName="1:ResultEvaluationDetails" ParentNodeId="ns=1;s=PartResultEventType" DataType="LocalizedText">
    <DisplayName>ResultEvaluationDetails</DisplayName>
    <Description>ResultEvaluationDetails</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=PartResultEventType.PartId" BrowseName="1:PartId" ParentNodeId="ns=1;s=PartResultEventType" DataType="String">
    <DisplayName>PartId</DisplayName>
    <Description>PartId</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=PartResultEventType.JobId" BrowseName="1:JobId" ParentNodeId="ns=1;s=PartResultEventType" DataType="String">
    <DisplayName>JobId</DisplayName>
    <Description>JobId</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=PartResultEventType.CreationTime" BrowseName="1:CreationTime" ParentNodeId="ns=1;s=PartResultEventType" DataType="DateTime">
    <DisplayName>CreationTime</DisplayName>
    <Description>CreationTime</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=PartResultEventType.IsSimulated" BrowseName="1:IsSimulated" ParentNodeId="ns=1;s=PartResultEventType" DataType="Boolean">
    <DisplayName>IsSimulated</DisplayName>
    <Description>IsSimulated</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=PartResultEventType.Shadow" BrowseName="1:Shadow" ParentNodeId="ns=1;s=PartResultEventType" DataType="Boolean">
    <DisplayName>Shadow</DisplayName>
    <Description>Shadow</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=PartResultEventType.Sender" BrowseName="1:Sender" ParentNodeId="ns=1;s=PartResultEventType" DataType="String">
    <DisplayName>Sender</DisplayName>
    <Description>Sender</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=PartResultEventType.Welds" BrowseName="1:Welds" ParentNodeId="ns=1;s=PartResultEventType" ValueRank="1" DataType="UInt32">
    <DisplayName>Welds</DisplayName>
    <Description>Welds</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=PartResultEventType.MissingSeams" BrowseName="1:MissingSeams" ParentNodeId="ns=1;s=PartResultEventType" ValueRank="1" DataType="String">
    <DisplayName>MissingSeams</DisplayName>
    <Description>MissingSeams</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
      <Reference ReferenceType="HasModellingRule">i=78</Reference>
    </References>
  </UAVariable>
  <UAObject NodeId="ns=1;s=WeldMonitor" BrowseName="1:WeldMonitor" ParentNodeId="i=85" EventNotifier="1">
    <DisplayName>WeldMonitor</DisplayName>
    <Description>WeldMonitor</Description>
    <References>
      <Reference ReferenceType="Organizes" IsForward="false">i=85</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=58</Reference>
      <Reference ReferenceType="HasNotifier" IsForward="false">i=2253</Reference>
      <Reference ReferenceType="GeneratesEvent">ns=1;s=WeldResultEventType</Reference>
      <Reference ReferenceType="GeneratesEvent">ns=1;s=PartResultEventType</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Permit</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Action</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cause</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Reason</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Rehearsal</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=TrimTravelSpeed</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=TrimWireFeed</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=TrimVoltage</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=TrimTorchOffset</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=TrimTorchHeight</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Latched</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Shadow</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Phase</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Verdict</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Weld</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Position</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Job</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=LastVerdict</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=LastWeld</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=LastPartVerdict</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=LastPart</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=PartVerdicts</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Sender</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Heartbeat</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Acknowledge</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Inspect</Reference>
    </References>
  </UAObject>
  <UAVariable NodeId="ns=1;s=Permit" BrowseName="1:Permit" ParentNodeId="ns=1;s=WeldMonitor" DataType="Boolean">
    <DisplayName>Permit</DisplayName>
    <Description>Weld only while it is true and Heartbeat changes.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Boolean>false</uax:Boolean>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Action" BrowseName="1:Action" ParentNodeId="ns=1;s=WeldMonitor" DataType="ns=1;s=ActionEnum">
    <DisplayName>Action</DisplayName>
    <Description>Whether to stop, continue or apply the trims.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Int32>0</uax:Int32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cause" BrowseName="1:Cause" ParentNodeId="ns=1;s=WeldMonitor" DataType="String">
    <DisplayName>Cause</DisplayName>
    <Description>Why, for programs.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:String />
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Reason" BrowseName="1:Reason" ParentNodeId="ns=1;s=WeldMonitor" DataType="String">
    <DisplayName>Reason</DisplayName>
    <Description>Why, for people.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:String />
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Rehearsal" BrowseName="1:Rehearsal" ParentNodeId="ns=1;s=WeldMonitor" DataType="Boolean">
    <DisplayName>Rehearsal</DisplayName>
    <Description>No real weld may follow a rehearsal.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Boolean>false</uax:Boolean>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=TrimTravelSpeed" BrowseName="1:TrimTravelSpeed" ParentNodeId="ns=1;s=WeldMonitor" DataType="Double">
    <DisplayName>TrimTravelSpeed</DisplayName>
    <Description>An offset.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=17497</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=TrimTravelSpeed.EngineeringUnits</Reference>
    </References>
    <Value>
      <uax:Double>NaN</uax:Double>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=TrimTravelSpeed.EngineeringUnits" BrowseName="0:EngineeringUnits" ParentNodeId="ns=1;s=TrimTravelSpeed" DataType="EUInformation">
    <DisplayName>EngineeringUnits</DisplayName>
    <Description>EngineeringUnits</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=TrimTravelSpeed</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ExtensionObject>
        <uax:TypeId>
          <uax:Identifier>i=888</uax:Identifier>
        </uax:TypeId>
        <uax:Body>
          <uax:EUInformation>
            <uax:NamespaceUri>http://www.opcfoundation.org/UA/units/un/cefact</uax:NamespaceUri>
            <uax:UnitId>20529</uax:UnitId>
            <uax:DisplayName>
              <uax:Locale />
              <uax:Text>%</uax:Text>
            </uax:DisplayName>
            <uax:Description>
              <uax:Locale />
              <uax:Text>percent</uax:Text>
            </uax:Description>
          </uax:EUInformation>
        </uax:Body>
      </uax:ExtensionObject>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=TrimWireFeed" BrowseName="1:TrimWireFeed" ParentNodeId="ns=1;s=WeldMonitor" DataType="Double">
    <DisplayName>TrimWireFeed</DisplayName>
    <Description>An offset.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=17497</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=TrimWireFeed.EngineeringUnits</Reference>
    </References>
    <Value>
      <uax:Double>NaN</uax:Double>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=TrimWireFeed.EngineeringUnits" BrowseName="0:EngineeringUnits" ParentNodeId="ns=1;s=TrimWireFeed" DataType="EUInformation">
    <DisplayName>EngineeringUnits</DisplayName>
    <Description>EngineeringUnits</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=TrimWireFeed</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ExtensionObject>
        <uax:TypeId>
          <uax:Identifier>i=888</uax:Identifier>
        </uax:TypeId>
        <uax:Body>
          <uax:EUInformation>
            <uax:NamespaceUri>http://www.opcfoundation.org/UA/units/un/cefact</uax:NamespaceUri>
            <uax:UnitId>20529</uax:UnitId>
            <uax:DisplayName>
              <uax:Locale />
              <uax:Text>%</uax:Text>
            </uax:DisplayName>
            <uax:Description>
              <uax:Locale />
              <uax:Text>percent</uax:Text>
            </uax:Description>
          </uax:EUInformation>
        </uax:Body>
      </uax:ExtensionObject>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=TrimVoltage" BrowseName="1:TrimVoltage" ParentNodeId="ns=1;s=WeldMonitor" DataType="Double">
    <DisplayName>TrimVoltage</DisplayName>
    <Description>An offset.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=17497</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=TrimVoltage.EngineeringUnits</Reference>
    </References>
    <Value>
      <uax:Double>NaN</uax:Double>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=TrimVoltage.EngineeringUnits" BrowseName="0:EngineeringUnits" ParentNodeId="ns=1;s=TrimVoltage" DataType="EUInformation">
    <DisplayName>EngineeringUnits</DisplayName>
    <Description>EngineeringUnits</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=TrimVoltage</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ExtensionObject>
        <uax:TypeId>
          <uax:Identifier>i=888</uax:Identifier>
        </uax:TypeId>
        <uax:Body>
          <uax:EUInformation>
            <uax:NamespaceUri>http://www.opcfoundation.org/UA/units/un/cefact</uax:NamespaceUri>
            <uax:UnitId>5655636</uax:UnitId>
            <uax:DisplayName>
              <uax:Locale />
              <uax:Text>V</uax:Text>
            </uax:DisplayName>
            <uax:Description>
              <uax:Locale />
              <uax:Text>volt</uax:Text>
            </uax:Description>
          </uax:EUInformation>
        </uax:Body>
      </uax:ExtensionObject>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=TrimTorchOffset" BrowseName="1:TrimTorchOffset" ParentNodeId="ns=1;s=WeldMonitor" DataType="Double">
    <DisplayName>TrimTorchOffset</DisplayName>
    <Description>An offset.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=17497</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=TrimTorchOffset.EngineeringUnits</Reference>
    </References>
    <Value>
      <uax:Double>NaN</uax:Double>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=TrimTorchOffset.EngineeringUnits" BrowseName="0:EngineeringUnits" ParentNodeId="ns=1;s=TrimTorchOffset" DataType="EUInformation">
    <DisplayName>EngineeringUnits</DisplayName>
    <Description>EngineeringUnits</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=TrimTorchOffset</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ExtensionObject>
        <uax:TypeId>
          <uax:Identifier>i=888</uax:Identifier>
        </uax:TypeId>
        <uax:Body>
          <uax:EUInformation>
            <uax:NamespaceUri>http://www.opcfoundation.org/UA/units/un/cefact</uax:NamespaceUri>
            <uax:UnitId>5066068</uax:UnitId>
            <uax:DisplayName>
              <uax:Locale />
              <uax:Text>mm</uax:Text>
            </uax:DisplayName>
            <uax:Description>
              <uax:Locale />
              <uax:Text>millimetre</uax:Text>
            </uax:Description>
          </uax:EUInformation>
        </uax:Body>
      </uax:ExtensionObject>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=TrimTorchHeight" BrowseName="1:TrimTorchHeight" ParentNodeId="ns=1;s=WeldMonitor" DataType="Double">
    <DisplayName>TrimTorchHeight</DisplayName>
    <Description>An offset.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=17497</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=TrimTorchHeight.EngineeringUnits</Reference>
    </References>
    <Value>
      <uax:Double>NaN</uax:Double>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=TrimTorchHeight.EngineeringUnits" BrowseName="0:EngineeringUnits" ParentNodeId="ns=1;s=TrimTorchHeight" DataType="EUInformation">
    <DisplayName>EngineeringUnits</DisplayName>
    <Description>EngineeringUnits</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=TrimTorchHeight</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ExtensionObject>
        <uax:TypeId>
          <uax:Identifier>i=888</uax:Identifier>
        </uax:TypeId>
        <uax:Body>
          <uax:EUInformation>
            <uax:NamespaceUri>http://www.opcfoundation.org/UA/units/un/cefact</uax:NamespaceUri>
            <uax:UnitId>5066068</uax:UnitId>
            <uax:DisplayName>
              <uax:Locale />
              <uax:Text>mm</uax:Text>
            </uax:DisplayName>
            <uax:Description>
              <uax:Locale />
              <uax:Text>millimetre</uax:Text>
            </uax:Description>
          </uax:EUInformation>
        </uax:Body>
      </uax:ExtensionObject>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Latched" BrowseName="1:Latched" ParentNodeId="ns=1;s=WeldMonitor" DataType="Boolean">
    <DisplayName>Latched</DisplayName>
    <Description>The stop needs an acknowledgement.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Boolean>false</uax:Boolean>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Shadow" BrowseName="1:Shadow" ParentNodeId="ns=1;s=WeldMonitor" DataType="Boolean">
    <DisplayName>Shadow</DisplayName>
    <Description>The monitor only watches.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Boolean>false</uax:Boolean>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Phase" BrowseName="1:Phase" ParentNodeId="ns=1;s=WeldMonitor" DataType="ns=1;s=PhaseEnum">
    <DisplayName>Phase</DisplayName>
    <Description>Of the weld.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Int32>0</uax:Int32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Verdict" BrowseName="1:Verdict" ParentNodeId="ns=1;s=WeldMonitor" DataType="ns=1;s=ResultEvaluationEnum">
    <DisplayName>Verdict</DisplayName>
    <Description>On the latest weld, once it is finished.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Int32>0</uax:Int32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Weld" BrowseName="1:Weld" ParentNodeId="ns=1;s=WeldMonitor" DataType="UInt32">
    <DisplayName>Weld</DisplayName>
    <Description>The number of the latest weld.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:UInt32>0</uax:UInt32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Position" BrowseName="1:Position" ParentNodeId="ns=1;s=WeldMonitor" DataType="Double">
    <DisplayName>Position</DisplayName>
    <Description>Of the torch along the seam.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=17497</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=Position.EngineeringUnits</Reference>
    </References>
    <Value>
      <uax:Double>NaN</uax:Double>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Position.EngineeringUnits" BrowseName="0:EngineeringUnits" ParentNodeId="ns=1;s=Position" DataType="EUInformation">
    <DisplayName>EngineeringUnits</DisplayName>
    <Description>EngineeringUnits</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=Position</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ExtensionObject>
        <uax:TypeId>
          <uax:Identifier>i=888</uax:Identifier>
        </uax:TypeId>
        <uax:Body>
          <uax:EUInformation>
            <uax:NamespaceUri>http://www.opcfoundation.org/UA/units/un/cefact</uax:NamespaceUri>
            <uax:UnitId>5066068</uax:UnitId>
            <uax:DisplayName>
              <uax:Locale />
              <uax:Text>mm</uax:Text>
            </uax:DisplayName>
            <uax:Description>
              <uax:Locale />
              <uax:Text>millimetre</uax:Text>
            </uax:Description>
          </uax:EUInformation>
        </uax:Body>
      </uax:ExtensionObject>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Job" BrowseName="1:Job" ParentNodeId="ns=1;s=WeldMonitor" DataType="UInt32">
    <DisplayName>Job</DisplayName>
    <Description>The job whose recipe is in use.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:UInt32>0</uax:UInt32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=LastVerdict" BrowseName="1:LastVerdict" ParentNodeId="ns=1;s=WeldMonitor" DataType="ns=1;s=ResultEvaluationEnum">
    <DisplayName>LastVerdict</DisplayName>
    <Description>On LastWeld.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Int32>0</uax:Int32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=LastWeld" BrowseName="1:LastWeld" ParentNodeId="ns=1;s=WeldMonitor" DataType="UInt32">
    <DisplayName>LastWeld</DisplayName>
    <Description>The latest weld that is finished.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:UInt32>0</uax:UInt32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=LastPartVerdict" BrowseName="1:LastPartVerdict" ParentNodeId="ns=1;s=WeldMonitor" DataType="ns=1;s=ResultEvaluationEnum">
    <DisplayName>LastPartVerdict</DisplayName>
    <Description>On LastPart.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Int32>0</uax:Int32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=LastPart" BrowseName="1:LastPart" ParentNodeId="ns=1;s=WeldMonitor" DataType="String">
    <DisplayName>LastPart</DisplayName>
    <Description>The latest serial number that got a verdict.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:String />
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=PartVerdicts" BrowseName="1:PartVerdicts" ParentNodeId="ns=1;s=WeldMonitor" DataType="UInt32">
    <DisplayName>PartVerdicts</DisplayName>
    <Description>Counts the verdicts on parts.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:UInt32>0</uax:UInt32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Sender" BrowseName="1:Sender" ParentNodeId="ns=1;s=WeldMonitor" DataType="String">
    <DisplayName>Sender</DisplayName>
    <Description>Names one start of one supervisor.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:String />
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Heartbeat" BrowseName="1:Heartbeat" ParentNodeId="ns=1;s=WeldMonitor" DataType="UInt32">
    <DisplayName>Heartbeat</DisplayName>
    <Description>Changes at least 40 times a second.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:UInt32>0</uax:UInt32>
    </Value>
  </UAVariable>
  <UAObject NodeId="ns=1;s=Cell" BrowseName="1:Cell" ParentNodeId="ns=1;s=WeldMonitor">
    <DisplayName>Cell</DisplayName>
    <Description>Cell</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=58</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.Heartbeat</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.Arc</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.Job</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.Part</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.Seam</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.Current</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.Voltage</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.WireFeed</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.TravelSpeed</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.GasFlow</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.Scan</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.Acknowledge</Reference>
      <Reference ReferenceType="HasComponent">ns=1;s=Cell.Inspect</Reference>
    </References>
  </UAObject>
  <UAVariable NodeId="ns=1;s=Cell.Heartbeat" BrowseName="1:Heartbeat" ParentNodeId="ns=1;s=Cell" DataType="UInt32" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>Heartbeat</DisplayName>
    <Description>Each change reports the cell's state.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:UInt32>0</uax:UInt32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.Arc" BrowseName="1:Arc" ParentNodeId="ns=1;s=Cell" DataType="ns=1;s=ArcEnum" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>Arc</DisplayName>
    <Description>Whether the cell commands an arc.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Int32>0</uax:Int32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.Job" BrowseName="1:Job" ParentNodeId="ns=1;s=Cell" DataType="UInt32" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>Job</DisplayName>
    <Description>The number of the job.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:UInt32>0</uax:UInt32>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.Part" BrowseName="1:Part" ParentNodeId="ns=1;s=Cell" DataType="String" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>Part</DisplayName>
    <Description>The part's serial number.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:String />
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.Seam" BrowseName="1:Seam" ParentNodeId="ns=1;s=Cell" DataType="String" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>Seam</DisplayName>
    <Description>The seam's name.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:String />
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.Current" BrowseName="1:Current" ParentNodeId="ns=1;s=Cell" DataType="Double" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>Current</DisplayName>
    <Description>NaN for none.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=17497</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=Cell.Current.EngineeringUnits</Reference>
    </References>
    <Value>
      <uax:Double>NaN</uax:Double>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.Current.EngineeringUnits" BrowseName="0:EngineeringUnits" ParentNodeId="ns=1;s=Cell.Current" DataType="EUInformation">
    <DisplayName>EngineeringUnits</DisplayName>
    <Description>EngineeringUnits</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=Cell.Current</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ExtensionObject>
        <uax:TypeId>
          <uax:Identifier>i=888</uax:Identifier>
        </uax:TypeId>
        <uax:Body>
          <uax:EUInformation>
            <uax:NamespaceUri>http://www.opcfoundation.org/UA/units/un/cefact</uax:NamespaceUri>
            <uax:UnitId>4279632</uax:UnitId>
            <uax:DisplayName>
              <uax:Locale />
              <uax:Text>A</uax:Text>
            </uax:DisplayName>
            <uax:Description>
              <uax:Locale />
              <uax:Text>ampere</uax:Text>
            </uax:Description>
          </uax:EUInformation>
        </uax:Body>
      </uax:ExtensionObject>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.Voltage" BrowseName="1:Voltage" ParentNodeId="ns=1;s=Cell" DataType="Double" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>Voltage</DisplayName>
    <Description>NaN for none.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=17497</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=Cell.Voltage.EngineeringUnits</Reference>
    </References>
    <Value>
      <uax:Double>NaN</uax:Double>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.Voltage.EngineeringUnits" BrowseName="0:EngineeringUnits" ParentNodeId="ns=1;s=Cell.Voltage" DataType="EUInformation">
    <DisplayName>EngineeringUnits</DisplayName>
    <Description>EngineeringUnits</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=Cell.Voltage</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ExtensionObject>
        <uax:TypeId>
          <uax:Identifier>i=888</uax:Identifier>
        </uax:TypeId>
        <uax:Body>
          <uax:EUInformation>
            <uax:NamespaceUri>http://www.opcfoundation.org/UA/units/un/cefact</uax:NamespaceUri>
            <uax:UnitId>5655636</uax:UnitId>
            <uax:DisplayName>
              <uax:Locale />
              <uax:Text>V</uax:Text>
            </uax:DisplayName>
            <uax:Description>
              <uax:Locale />
              <uax:Text>volt</uax:Text>
            </uax:Description>
          </uax:EUInformation>
        </uax:Body>
      </uax:ExtensionObject>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.WireFeed" BrowseName="1:WireFeed" ParentNodeId="ns=1;s=Cell" DataType="Double" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>WireFeed</DisplayName>
    <Description>NaN for none.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=17497</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=Cell.WireFeed.EngineeringUnits</Reference>
    </References>
    <Value>
      <uax:Double>NaN</uax:Double>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.WireFeed.EngineeringUnits" BrowseName="0:EngineeringUnits" ParentNodeId="ns=1;s=Cell.WireFeed" DataType="EUInformation">
    <DisplayName>EngineeringUnits</DisplayName>
    <Description>EngineeringUnits</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=Cell.WireFeed</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ExtensionObject>
        <uax:TypeId>
          <uax:Identifier>i=888</uax:Identifier>
        </uax:TypeId>
        <uax:Body>
          <uax:EUInformation>
            <uax:NamespaceUri>http://www.opcfoundation.org/UA/units/un/cefact</uax:NamespaceUri>
            <uax:UnitId>12888</uax:UnitId>
            <uax:DisplayName>
              <uax:Locale />
              <uax:Text>m/min</uax:Text>
            </uax:DisplayName>
            <uax:Description>
              <uax:Locale />
              <uax:Text>metre per minute</uax:Text>
            </uax:Description>
          </uax:EUInformation>
        </uax:Body>
      </uax:ExtensionObject>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.TravelSpeed" BrowseName="1:TravelSpeed" ParentNodeId="ns=1;s=Cell" DataType="Double" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>TravelSpeed</DisplayName>
    <Description>NaN for none.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=17497</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=Cell.TravelSpeed.EngineeringUnits</Reference>
    </References>
    <Value>
      <uax:Double>NaN</uax:Double>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.TravelSpeed.EngineeringUnits" BrowseName="0:EngineeringUnits" ParentNodeId="ns=1;s=Cell.TravelSpeed" DataType="EUInformation">
    <DisplayName>EngineeringUnits</DisplayName>
    <Description>EngineeringUnits</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=Cell.TravelSpeed</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ExtensionObject>
        <uax:TypeId>
          <uax:Identifier>i=888</uax:Identifier>
        </uax:TypeId>
        <uax:Body>
          <uax:EUInformation>
            <uax:NamespaceUri>http://www.opcfoundation.org/UA/units/un/cefact</uax:NamespaceUri>
            <uax:UnitId>4403510</uax:UnitId>
            <uax:DisplayName>
              <uax:Locale />
              <uax:Text>mm/s</uax:Text>
            </uax:DisplayName>
            <uax:Description>
              <uax:Locale />
              <uax:Text>millimetre per second</uax:Text>
            </uax:Description>
          </uax:EUInformation>
        </uax:Body>
      </uax:ExtensionObject>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.GasFlow" BrowseName="1:GasFlow" ParentNodeId="ns=1;s=Cell" DataType="Double" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>GasFlow</DisplayName>
    <Description>NaN for none.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=17497</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=Cell.GasFlow.EngineeringUnits</Reference>
    </References>
    <Value>
      <uax:Double>NaN</uax:Double>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.GasFlow.EngineeringUnits" BrowseName="0:EngineeringUnits" ParentNodeId="ns=1;s=Cell.GasFlow" DataType="EUInformation">
    <DisplayName>EngineeringUnits</DisplayName>
    <Description>EngineeringUnits</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=Cell.GasFlow</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ExtensionObject>
        <uax:TypeId>
          <uax:Identifier>i=888</uax:Identifier>
        </uax:TypeId>
        <uax:Body>
          <uax:EUInformation>
            <uax:NamespaceUri>http://www.opcfoundation.org/UA/units/un/cefact</uax:NamespaceUri>
            <uax:UnitId>19506</uax:UnitId>
            <uax:DisplayName>
              <uax:Locale />
              <uax:Text>l/min</uax:Text>
            </uax:DisplayName>
            <uax:Description>
              <uax:Locale />
              <uax:Text>litre per minute</uax:Text>
            </uax:Description>
          </uax:EUInformation>
        </uax:Body>
      </uax:ExtensionObject>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.Scan" BrowseName="1:Scan" ParentNodeId="ns=1;s=Cell" DataType="Boolean" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>Scan</DisplayName>
    <Description>Whether the cell is scanning its last weld.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Boolean>false</uax:Boolean>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.Acknowledge" BrowseName="1:Acknowledge" ParentNodeId="ns=1;s=Cell" DataType="Boolean" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>Acknowledge</DisplayName>
    <Description>True after false does what the method does.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Boolean>false</uax:Boolean>
    </Value>
  </UAVariable>
  <UAVariable NodeId="ns=1;s=Cell.Inspect" BrowseName="1:Inspect" ParentNodeId="ns=1;s=Cell" DataType="Boolean" AccessLevel="3" UserAccessLevel="3">
    <DisplayName>Inspect</DisplayName>
    <Description>True after false does what the method does.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=Cell</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=63</Reference>
    </References>
    <Value>
      <uax:Boolean>false</uax:Boolean>
    </Value>
  </UAVariable>
  <UAMethod NodeId="ns=1;s=Acknowledge" BrowseName="1:Acknowledge" ParentNodeId="ns=1;s=WeldMonitor">
    <DisplayName>Acknowledge</DisplayName>
    <Description>Clears a latched stop.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=Acknowledge.OutputArguments</Reference>
    </References>
  </UAMethod>
  <UAVariable NodeId="ns=1;s=Acknowledge.OutputArguments" BrowseName="0:OutputArguments" ParentNodeId="ns=1;s=Acknowledge" ValueRank="1" DataType="Argument">
    <DisplayName>OutputArguments</DisplayName>
    <Description>OutputArguments</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=Acknowledge</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ListOfExtensionObject>
        <uax:ExtensionObject>
          <uax:TypeId>
            <uax:Identifier>i=297</uax:Identifier>
          </uax:TypeId>
          <uax:Body>
            <uax:Argument>
              <uax:Name>Accepted</uax:Name>
              <uax:DataType>
                <uax:Identifier>i=1</uax:Identifier>
              </uax:DataType>
              <uax:ValueRank>-1</uax:ValueRank>
              <uax:ArrayDimensions />
              <uax:Description>
                <uax:Locale />
                <uax:Text />
              </uax:Description>
            </uax:Argument>
          </uax:Body>
        </uax:ExtensionObject>
        <uax:ExtensionObject>
          <uax:TypeId>
            <uax:Identifier>i=297</uax:Identifier>
          </uax:TypeId>
          <uax:Body>
            <uax:Argument>
              <uax:Name>Detail</uax:Name>
              <uax:DataType>
                <uax:Identifier>i=12</uax:Identifier>
              </uax:DataType>
              <uax:ValueRank>-1</uax:ValueRank>
              <uax:ArrayDimensions />
              <uax:Description>
                <uax:Locale />
                <uax:Text />
              </uax:Description>
            </uax:Argument>
          </uax:Body>
        </uax:ExtensionObject>
      </uax:ListOfExtensionObject>
    </Value>
  </UAVariable>
  <UAMethod NodeId="ns=1;s=Inspect" BrowseName="1:Inspect" ParentNodeId="ns=1;s=WeldMonitor">
    <DisplayName>Inspect</DisplayName>
    <Description>Inspects a round seam.</Description>
    <References>
      <Reference ReferenceType="HasComponent" IsForward="false">ns=1;s=WeldMonitor</Reference>
      <Reference ReferenceType="HasProperty">ns=1;s=Inspect.OutputArguments</Reference>
    </References>
  </UAMethod>
  <UAVariable NodeId="ns=1;s=Inspect.OutputArguments" BrowseName="0:OutputArguments" ParentNodeId="ns=1;s=Inspect" ValueRank="1" DataType="Argument">
    <DisplayName>OutputArguments</DisplayName>
    <Description>OutputArguments</Description>
    <References>
      <Reference ReferenceType="HasProperty" IsForward="false">ns=1;s=Inspect</Reference>
      <Reference ReferenceType="HasTypeDefinition">i=68</Reference>
    </References>
    <Value>
      <uax:ListOfExtensionObject>
        <uax:ExtensionObject>
          <uax:TypeId>
            <uax:Identifier>i=297</uax:Identifier>
          </uax:TypeId>
          <uax:Body>
            <uax:Argument>
              <uax:Name>Accepted</uax:Name>
              <uax:DataType>
                <uax:Identifier>i=1</uax:Identifier>
              </uax:DataType>
              <uax:ValueRank>-1</uax:ValueRank>
              <uax:ArrayDimensions />
              <uax:Description>
                <uax:Locale />
                <uax:Text />
              </uax:Description>
            </uax:Argument>
          </uax:Body>
        </uax:ExtensionObject>
        <uax:ExtensionObject>
          <uax:TypeId>
            <uax:Identifier>i=297</uax:Identifier>
          </uax:TypeId>
          <uax:Body>
            <uax:Argument>
              <uax:Name>Detail</uax:Name>
              <uax:DataType>
                <uax:Identifier>i=12</uax:Identifier>
              </uax:DataType>
              <uax:ValueRank>-1</uax:ValueRank>
              <uax:ArrayDimensions />
              <uax:Description>
                <uax:Locale />
                <uax:Text />
              </uax:Description>
            </uax:Argument>
          </uax:Body>
        </uax:ExtensionObject>
      </uax:ListOfExtensionObject>
    </Value>
  </UAVariable>
</UANodeSet>
