"""The recipe: all that is particular to one job, in one typed schema."""

import difflib
import re
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    SerializeAsAny,
    ValidationInfo,
    model_validator,
)

from weld_monitor.app.registry import KINDS
from weld_monitor.app.seam_recipes import SectionError, with_checked_sections
from weld_monitor.core.along import Along
from weld_monitor.core.inference_settings import InferenceSettings
from weld_monitor.core.procedure import Procedure
from weld_monitor.core.seams import MAX_WELDS_A_PART, SeamSettings
from weld_monitor.core.settings import NamedSection, Resource, Section, SenseSection
from weld_monitor.core.specs import Context, SenseSpec
from weld_monitor.core.traits import Traits
from weld_monitor.links.modbus.settings import GatewaySettings
from weld_monitor.links.mqtt.settings import MqttSettings
from weld_monitor.links.opcua.settings import OpcUaSettings
from weld_monitor.records.settings import RecordSettings
from weld_monitor.senses.bead.settings import BeadSettings
from weld_monitor.senses.electrical.settings import ElectricalSettings
from weld_monitor.senses.ring.settings import RingSettings
from weld_monitor.senses.sound.settings import SoundSettings
from weld_monitor.senses.vision.settings import VisionSettings
from weld_monitor.sensors.camera.settings import CameraSettings
from weld_monitor.sensors.cell.settings import CellSettings
from weld_monitor.supervisor.settings import BEAD_DRIFT, SupervisorSettings, TrimSettings

MAX_SECTIONS = 64
# A section's name becomes part of the names of nodes, topics and files.
_NAME = re.compile(r"(?=.{1,40}$)[a-z](_?[a-z0-9])*")
# The seam and the path have views of their own, and the others are the sensors of `bead`, `sound`
# and `electrical`.
_TAKEN_NAMES = ("seam", "path", "profiler", "microphone", "waveform")


def _of_its_kind(content: Any, info: ValidationInfo) -> Any:
    if isinstance(content, NamedSection):
        return content
    return KINDS[content["kind"]].settings.model_validate(content, context=info.context)


class Recipe(Section):
    """Every recipe has the sections below. It may add any number more, each with its `kind`."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[
        str, Annotated[SerializeAsAny[NamedSection], BeforeValidator(_of_its_kind)]
    ] = Field(init=False)

    format_version: Literal[1] = 1
    """The version of this file format."""
    name: str = ""
    """The name in records and reports."""
    procedure: Procedure = Procedure()
    camera: CameraSettings = CameraSettings()
    vision: VisionSettings = VisionSettings()
    bead: BeadSettings = BeadSettings()
    sound: SoundSettings = SoundSettings()
    electrical: ElectricalSettings = ElectricalSettings()
    ring: RingSettings = RingSettings()
    inference: InferenceSettings = InferenceSettings()
    records: RecordSettings = RecordSettings()
    cell: CellSettings = CellSettings()
    supervisor: SupervisorSettings = SupervisorSettings()
    trims: TrimSettings = TrimSettings()
    gateway: GatewaySettings = GatewaySettings()
    opcua: OpcUaSettings = OpcUaSettings()
    mqtt: MqttSettings = MqttSettings()
    jobs: dict[NonNegativeInt, Resource] = Field(default={}, max_length=1000)
    """The recipe for each of the cell's job numbers. With none, this recipe serves every job."""
    along: Along = {}
    """Limits along the seam, by sense and measure, as rows of [mm, lowest, nominal, highest]."""
    seams: list[SeamSettings] = Field(default=[], max_length=MAX_WELDS_A_PART)
    """The seams that a part needs, each as a name or with keys of its own."""

    @property
    def sections(self) -> dict[str, NamedSection]:
        """Its sensors, senses and links, by name."""
        return {name: value for name, value in self if isinstance(value, NamedSection)}

    @property
    def senses(self) -> dict[str, SenseSection]:
        """Those that are enabled."""
        return {
            name: section
            for name, section in self.sections.items()
            if isinstance(section, SenseSection) and section.enabled
        }

    @property
    def context(self) -> Context:
        return Context(self.procedure, self.inference)

    def changed(self, section: str, /, **keys: Any) -> "Recipe":
        """A copy with other values in one section. They are not validated."""
        return self.model_copy(update={section: getattr(self, section).model_copy(update=keys)})

    def for_seam(self, seam: SeamSettings) -> "Recipe":
        """The recipe as it stands while that seam is welded."""
        recipe = self.model_copy(update={"seams": [], "along": seam.along or self.along})
        for name, own in (seam.model_extra or {}).items():
            keys = {key: getattr(own, key) for key in own.model_fields_set}
            recipe = recipe.changed(name, **keys)
        return recipe

    @model_validator(mode="before")
    @classmethod
    def _complete_sections(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        content = dict(content)
        if "regions" in content:
            content["vision"] = _with_regions(content.get("vision", {}), content.pop("regions"))
        added = [name for name in content if name not in cls.model_fields]
        if len(added) > MAX_SECTIONS:
            raise ValueError(f"it adds {len(added)} sections: keep to {MAX_SECTIONS}")
        for name in added:
            if not isinstance(content[name], NamedSection):
                content[name] = _added_section(name, content[name])
        return content

    @model_validator(mode="after")
    def _seams_agree(self, info: ValidationInfo) -> "Recipe":
        if (welds := sum(seam.welds for seam in self.seams)) > MAX_WELDS_A_PART:
            raise SectionError(f"add up to {welds} welds: keep to {MAX_WELDS_A_PART}", "seams")
        self._check_sections()
        for index, seam in enumerate(self.seams):
            self.seams[index] = with_checked_sections(seam, index, dict(self), info.context)
            self.for_seam(self.seams[index])._check_sections("seams", index)
        return self

    def _check_sections(self, *place: str | int) -> None:
        for defect, reaction in self.supervisor.reactions.items():
            if reaction == "adjust" and defect not in (BEAD_DRIFT, *self.trims.remedies):
                raise ValueError(f"'{defect}' is to be adjusted: say how in trims.remedies")
        senses = [name for name, each in self.sections.items() if isinstance(each, SenseSection)]
        for key in ("sense_holds_s", "usual_changes_percent"):
            for name in getattr(self.supervisor, key).keys() - senses:
                advice = f"use {', '.join(senses)}"
                raise SectionError(
                    f"names '{name}', which is no sense: {advice}", *place, "supervisor", key
                )
        for name, changes in self.supervisor.usual_changes_percent.items():
            known = [each.measure for each in self._traits(name).telltales]
            if unknown := changes.keys() - known:
                advice = f"use {', '.join(known)}" if known else "remove this sense"
                keys = "supervisor", "usual_changes_percent", name, min(unknown)
                raise SectionError(f"is not compared: {advice}", *place, *keys)
        for name, tables in self.along.items():
            known = [each.measure for each in self._traits(name).followed]
            if unknown := tables.keys() - known:
                advice = f"use {', '.join(known)}" if known else "use electrical or bead"
                raise SectionError(
                    f"cannot be limited: {advice}", *place, "along", name, min(unknown)
                )

    def _traits(self, name: str) -> Traits:
        section = self.sections.get(name)
        if section and isinstance(spec := KINDS[section.kind], SenseSpec):
            return spec.traits(section)
        return Traits()


def _with_regions(vision: Any, regions: Any) -> Any:
    """The top-level `regions` are those of the section `vision`."""
    if not isinstance(vision, dict):
        return vision
    if "regions" in vision:
        raise SectionError("is given under vision too: keep one of the two", "regions")
    return {**vision, "regions": regions}


def _added_section(name: Any, content: Any) -> dict[str, Any]:
    kinds = ", ".join(KINDS)
    if not isinstance(content, dict) or ("kind" not in content and name not in KINDS):
        keys = [*Recipe.model_fields, *KINDS, "regions"]
        nearest = difflib.get_close_matches(str(name), keys, n=1, cutoff=0)[0]
        advice = f"the nearest is '{nearest}'; a section of your own needs a kind: {kinds}"
        raise SectionError(f"is not a key: {advice}", str(name))
    kind = str(content.get("kind", name)).lower()
    if kind not in KINDS:
        raise SectionError(f"is '{kind[:40]}', which is no kind: use {kinds}", name, "kind")
    is_taken = name in _TAKEN_NAMES or hasattr(Recipe, str(name))
    if is_taken or not _NAME.fullmatch(str(name)):
        advice = (
            "is no name for a section: use up to 40 letters, digits and single _, a letter first"
        )
        raise SectionError(
            "is a name that is taken: choose another" if is_taken else advice, str(name)
        )
    fields, defaults = KINDS[kind].settings.model_fields, dict[str, Any]()
    if "enabled" in fields:
        defaults["enabled"] = True
    # A second sensor must not fall back on the topic of the first.
    if "topic" in fields and name != kind:
        defaults["topic"] = f"{name}/{fields['topic'].default}"
    return {**defaults, **content, "kind": kind}
