"""The one decoder and encoder, for live topics and for bags. It works on CDR bytes."""

from collections.abc import Mapping
from typing import Any

from weld_monitor.core.decisions import Acknowledgement, PartSummary, WeldCommand, WeldSummary
from weld_monitor.core.errors import InputError
from weld_monitor.core.evidence import Evidence
from weld_monitor.messages import audio, cdr, clouds, images, power, results
from weld_monitor.messages.cdr import Buffer
from weld_monitor.samples import CellState, Frame, Header, Profile, Regions, Sound, Waveform

_READERS: dict[str, results.Convert] = {
    images.IMAGE: images.frame_from_image,
    images.COMPRESSED_IMAGE: images.frame_from_compressed,
    images.REGIONS: images.regions_from_message,
    clouds.POINT_CLOUD: clouds.profile_from_cloud,
    audio.AUDIO_CHUNK: audio.sound_from_chunk,
    power.WAVEFORM_CHUNK: power.waveform_from_chunk,
}
_WRITERS: dict[type, results.Convert] = {
    Frame: images.image_from_frame,
    Regions: images.message_from_regions,
    Profile: clouds.cloud_from_profile,
    Sound: audio.chunk_from_sound,
}
_TYPES: dict[type, tuple[str, ...]] = {
    Frame: (images.IMAGE, images.COMPRESSED_IMAGE),
    Profile: (clouds.POINT_CLOUD,),
    Sound: (audio.AUDIO_CHUNK, audio.AUDIO_DATA_STAMPED, audio.AUDIO_DATA),
    Waveform: (power.WAVEFORM_CHUNK,),
}


def type_names(kind: type) -> tuple[str, ...]:
    """The message types that decode to a class. It is encoded as the first."""
    return _TYPES.get(kind) or (f"weld_msgs/msg/{kind.__name__}",)


_KINDS = {
    name: kind
    for kind in (
        *_WRITERS,
        Waveform,
        CellState,
        Evidence,
        WeldCommand,
        WeldSummary,
        PartSummary,
        Acknowledgement,
    )
    for name in type_names(kind)
}


def kind_of(type_name: str) -> type | None:
    """The class that a message decodes to with no `kind` given."""
    return _KINDS.get(type_name)


def decode(type_name: str, data: Buffer, kind: type | None = None) -> Any:
    """The sample in a message; its arrays may be views of `data`.

    A sense's own result needs its class as `kind`, and audio_common needs a `Decoder`.
    """
    if reader := _READERS.get(type_name):
        return reader(cdr.deserialise(type_name, data))
    kind = kind or _KINDS.get(type_name)
    if kind is None or type_name != type_names(kind)[0]:
        raise InputError(f"{type_name} is not a message that can be read; choose another topic")
    try:
        convert = (
            power.cell_from_message if kind is CellState else results.from_message(type_name, kind)
        )
        return convert(cdr.deserialise(type_name, data))
    except ValueError as error:
        raise InputError(f"in a {type_name} message, {error}; use its constants") from None


def encode(sample: Any) -> tuple[str, bytes]:
    type_name = type_names(type(sample))[0]
    writer = _WRITERS.get(type(sample)) or results.to_message(type_name)
    return type_name, cdr.serialise(type_name, writer(sample))


def encode_fields(type_name: str, fields: Mapping[str, Any]) -> bytes:
    """Any standard message, from nested dicts and lists. A header may be a `Header`."""
    return cdr.serialise(type_name, cdr.build(type_name, fields))


def info_topic(audio_topic: str) -> str:
    """Where audio_common describes the samples of an audio topic."""
    namespace, slash, _ = audio_topic.rpartition("/")
    return f"{namespace}{slash}audio_info"


class Decoder:
    """Decodes one stream. For audio_common, give it the messages of `info_topic` as well."""

    def __init__(self, kind: type | None = None) -> None:
        self._kind = kind
        self._audio = audio.CapturedAudio()

    def decode(self, type_name: str, data: Buffer) -> Any:
        """The sample, or None for a message that only describes the stream."""
        if not type_name.startswith("audio_common_msgs/"):
            return decode(type_name, data, self._kind)
        message = cdr.deserialise(type_name, data)
        if type_name == audio.AUDIO_INFO:
            self._audio.info = message
            return None
        if type_name == audio.AUDIO_DATA:
            return self._audio.sound(Header(), message.data.tobytes())
        return self._audio.sound(cdr.header_from(message.header), message.audio.data.tobytes())
