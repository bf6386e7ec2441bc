"""The certificates of OPC UA applications. Import it only where one is needed."""

import datetime
import socket
from dataclasses import dataclass
from ipaddress import IPv4Address
from pathlib import Path

from asyncua.crypto import cert_gen
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.x509.oid import ExtendedKeyUsageOID

from weld_monitor.core import paths
from weld_monitor.core.credentials import existing_file
from weld_monitor.core.errors import InputError

# Each peer must be told to trust a new one, so it should outlast the cell.
_VALID_DAYS = 20 * 365
_USES = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]


@dataclass(frozen=True)
class Identity:
    """Both are in DER form. Peers refuse an application whose `uri` is not its certificate's."""

    certificate: bytes
    private_key: bytes
    uri: str
    file: Path

    def __repr__(self) -> str:
        return f"Identity({self.file})"


def application_uri() -> str:
    return f"urn:{socket.gethostname()}:weld-monitor"


def read_certificate(key: str, name: str) -> bytes:
    content = existing_file(key, name).read_bytes()
    try:
        if b"-----BEGIN" in content:
            certificate = x509.load_pem_x509_certificate(content)
        else:
            certificate = x509.load_der_x509_certificate(content)
    except ValueError:
        raise InputError(f"{key} '{name}' is no certificate: give one in DER or PEM form") from None
    return certificate.public_bytes(serialization.Encoding.DER)


def read_identity(section: str, certificate_name: str, key_name: str) -> Identity:
    der = read_certificate(f"{section}.certificate", certificate_name)
    certificate = x509.load_der_x509_certificate(der)
    content = existing_file(f"{section}.private_key", key_name).read_bytes()
    try:
        key = serialization.load_pem_private_key(content, None)
    except (ValueError, TypeError):
        key = None
    if key is None or key.public_key() != certificate.public_key():
        raise InputError(
            f"'{key_name}' is not the key of '{certificate_name}': give {section}.private_key "
            "that key, in PEM form and without a password"
        )
    uris = [
        uri
        for extension in certificate.extensions
        if isinstance(extension.value, x509.SubjectAlternativeName)
        for uri in extension.value.get_values_for_type(x509.UniformResourceIdentifier)
    ]
    if not uris:
        raise InputError(
            f"'{certificate_name}' names no application URI, which OPC UA needs: have one issued "
            f"with {application_uri()} as an alternative name"
        )
    private = key.private_bytes(
        serialization.Encoding.DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    return Identity(der, private, uris[0], Path(certificate_name))


def own_identity(name: str, address: IPv4Address | None = None) -> Identity:
    """A self-signed one, which is made at the first start and then kept."""
    folder = paths.home() / "certificates"
    certificate_file, key_file = folder / f"{name}.der", folder / "private" / f"{name}.pem"
    if not (certificate_file.exists() and key_file.exists()):
        key = cert_gen.generate_private_key()
        names: list[x509.GeneralName] = [
            x509.UniformResourceIdentifier(application_uri()),
            x509.DNSName(socket.gethostname()),
        ]
        if address and not address.is_unspecified:
            names.append(x509.IPAddress(address))
        title = f"Weld Monitor {datetime.date.today()}"
        certificate = cert_gen.generate_self_signed_app_certificate(
            key, title, {"organizationName": "Weld Monitor"}, names, _USES, _VALID_DAYS
        )
        try:
            key_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            certificate_file.unlink(missing_ok=True)  # a crash must not leave an odd pair
            paths.write_atomically(key_file, cert_gen.dump_private_key_as_pem(key))
            key_file.chmod(0o600)
            der = certificate.public_bytes(serialization.Encoding.DER)
            paths.write_atomically(certificate_file, der)
        except OSError as error:
            raise InputError(
                f"cannot keep a certificate in {folder} ({error.strerror}): set WELD_HOME to a "
                "folder that can be written"
            ) from None
    try:
        return read_identity(name, str(certificate_file), str(key_file))
    except InputError:
        raise InputError(
            f"{certificate_file} or its key is damaged or unreadable: delete it to get a new one"
        ) from None
