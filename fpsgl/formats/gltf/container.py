"""A .gltf or .glb file's checked JSON, and the bytes of its buffers."""

import binascii
import json
import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote, unquote_to_bytes

import msgspec

from fpsgl._core import decode_meshopt
from fpsgl.formats.context import NOT_TEXT, LoadContext, UnreadableError
from fpsgl.formats.gltf import schema
from fpsgl.formats.limits import ARRAY_BYTES
from fpsgl.text import decode_text

T = TypeVar("T")

GLB_MAGIC = b"glTF"
ATTRIBUTE = re.compile(r"NORMAL|TANGENT|(TEXCOORD|COLOR|JOINTS|WEIGHTS)_\d")
ENUMERATED = {"componentType", "mode"}
# Those that we read, then those that only refine the look, so that a level is right to walk without them.
ACCEPTED_EXTENSIONS = re.compile(
    "KHR_draco_mesh_compression|(EXT|KHR)_meshopt_compression|KHR_mesh_quantization|EXT_mesh_gpu_instancing"
    "|KHR_lights_punctual|KHR_node_visibility|KHR_animation_pointer|KHR_texture_transform|VRM|VRMC_[a-zA-Z_]+"
    "|EXT_texture_(webp|avif)|MSFT_texture_dds|KHR_materials_(unlit|emissive_strength|pbrSpecularGlossiness)"
    "|KHR_texture_basisu|KHR_xmp(_json_ld)?|EXT_lights_(image_based|ies)|KHR_materials_(anisotropy|clearcoat"
    "|diffuse_transmission|dispersion|ior|iridescence|sheen|specular|transmission|variants|volume)"
)


class Container:
    def __init__(self, context: LoadContext, data: bytes) -> None:
        self.context = context
        self._binary: memoryview | None = None
        self._buffers: dict[int, memoryview] = {}
        self._views: dict[int, memoryview] = {}
        self.document = self._parse(self._split_glb(memoryview(data)) if data.startswith(GLB_MAGIC) else data)
        for uri in {buffer.uri for buffer in self.document.buffers}:
            if uri and _is_file(uri):
                with suppress(UnreadableError):
                    context.weigh(self._find(uri))

    def item(self, items: Sequence[T], index: int, kind: str) -> T:
        if index >= len(items):
            raise self.context.error(f"{kind} index {index} is out of range: there are {len(items)}")
        return items[index]

    def view(self, index: int) -> memoryview:
        """The bytes of a buffer view, unpacked."""
        if index not in self._views:
            view = self.item(self.document.buffer_views, index, "buffer view")
            packing = view.extensions.meshopt or view.extensions.khronos_meshopt
            span = packing or view
            data = self._buffer(span.buffer)[span.byte_offset : span.byte_offset + span.byte_length]
            if len(data) < span.byte_length:
                raise self.context.error(f"buffer view {index} runs past the end of buffer {span.buffer}")
            if packing:
                self.context.spend(ARRAY_BYTES, packing.count * packing.byte_stride)
                with self.context.blaming("its meshopt data is damaged"):
                    data = decode_meshopt(data, packing.count, packing.byte_stride, packing.mode, packing.filter).data
            self._views[index] = data
        return self._views[index]

    def fetch(self, uri: str, most: int | None = None) -> bytes:
        if not _is_file(uri):
            header, _, payload = uri.partition(",")
            try:
                data = unquote_to_bytes(payload)
                return binascii.a2b_base64(data + b"==") if header.lower().endswith(";base64") else data
            except ValueError:
                raise UnreadableError("is damaged") from None
        return self.context.read(self._find(uri), most)

    def _find(self, uri: str) -> Path:
        return self.context.find([unquote(uri), uri], self.context.path.parent)  # not every exporter escapes a "%"

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            buffer = self.item(self.document.buffers, index, "buffer")
            label = describe("buffer", index, buffer.uri)
            try:
                data = memoryview(self.fetch(buffer.uri, buffer.byte_length)) if buffer.uri else self._binary
            except UnreadableError as error:
                raise self.context.error(f"{label} {error}") from None
            if data is None or (index and not buffer.uri):
                raise self.context.error(f"{label} is missing: it has no URI, and no binary chunk holds it")
            if len(data) < buffer.byte_length:
                raise self.context.error(f"{label} is truncated: it has {len(data):,} of {buffer.byte_length:,} bytes")
            self._buffers[index] = data
        return self._buffers[index]

    def _split_glb(self, data: memoryview) -> bytes:
        """Keeps the binary chunk and returns the JSON one."""
        if len(data) < 20:
            raise self.context.error("is truncated: it ends inside the GLB header")
        version, length = struct.unpack_from("<II", data, 4)
        if version != 2:
            raise self.context.error(f"is GLB version {version}; export it as glTF 2.0")
        if len(data) < length:
            raise self.context.error(f"is truncated: it has {len(data):,} of {length:,} bytes")
        chunks: dict[bytes, memoryview] = {}
        start = 12
        while start + 8 <= length and len(chunks) < 2:  # ours come first, and any others are to be ignored
            size, kind = struct.unpack_from("<I4s", data, start)
            if kind in chunks:
                break
            chunks[kind] = data[start + 8 : start + 8 + size]
            if len(chunks[kind]) < size:
                raise self.context.error("is truncated: a GLB chunk runs past its end")
            start += 8 + size
        if b"JSON" not in chunks:
            raise self.context.error("is damaged: the GLB has no JSON chunk")
        self._binary = chunks.get(b"BIN\0")
        return bytes(chunks[b"JSON"]).rstrip(b"\0")

    def _parse(self, data: bytes) -> schema.Document:
        # A file that follows the specification is read in one step, several times sooner.
        if b"null" not in data:
            with suppress(ValueError, RecursionError, msgspec.DecodeError):
                self._check_header(msgspec.json.decode(data, type=schema.Requirements))
                return msgspec.json.decode(data, type=schema.Document)
        return self._parse_leniently(decode_text(data))

    def _parse_leniently(self, text: str) -> schema.Document:
        if "\0" in text[:2] and "{" in text[:2]:
            raise self.context.error(NOT_TEXT)
        if not text.lstrip().startswith("{"):
            raise self.context.error("is not glTF, whatever its name says; export it as glTF")
        try:
            tree = json.loads(text, object_pairs_hook=_tidy, strict=False)
            self._check_header(msgspec.convert(tree, schema.Requirements))
            return msgspec.convert(tree, schema.Document, strict=False)
        except msgspec.ValidationError as error:
            raise self.context.error(f"is not valid glTF: {error}") from None
        except (ValueError, RecursionError) as error:
            raise self.context.error(f"is truncated or is not valid JSON: {error}") from None

    def _check_header(self, header: schema.Requirements) -> None:
        if str(header.asset.version).partition(".")[0] != "2":
            raise self.context.error(f"is glTF version {header.asset.version!r}; export it as glTF 2.0")
        for name in header.extensions_required:
            if not ACCEPTED_EXTENSIONS.fullmatch(name):
                raise self.context.error(f"requires the extension {name!r}, which is not supported; export it without")


def describe(kind: str, index: int, uri: str | None) -> str:
    """How a message names a buffer or an image."""
    return f"{kind} {unquote(uri)[:200]!r}" if uri and _is_file(uri) else f"{kind} {index}"


def _is_file(uri: str) -> bool:
    return uri[:5].lower() != "data:"


def _tidy(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A null counts as absent, as does VRM 0's attribute of -1. The specification lets 5126 be written 5126.0."""
    return {
        key: int(value) if key in ENUMERATED and isinstance(value, float) and value.is_integer() else value
        for key, value in pairs
        if value is not None and not (value == -1 and ATTRIBUTE.fullmatch(key))
    }
