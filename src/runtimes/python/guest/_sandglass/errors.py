"""Gives programs Linux's error numbers and messages in place of Emscripten's."""

import errno
import gc
import os

# Numbers 1 to 131. A dash is a number that Linux does not use.
_LINUX_ORDER = """
    EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN ENOMEM EACCES EFAULT ENOTBLK EBUSY EEXIST
    EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK EPIPE EDOM ERANGE
    EDEADLK ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP - ENOMSG EIDRM ECHRNG EL2NSYNC EL3HLT EL3RST ELNRNG EUNATCH
    ENOCSI EL2HLT EBADE EBADR EXFULL ENOANO EBADRQC EBADSLT - EBFONT ENOSTR ENODATA ETIME ENOSR ENONET ENOPKG EREMOTE
    ENOLINK EADV ESRMNT ECOMM EPROTO EMULTIHOP EDOTDOT EBADMSG EOVERFLOW ENOTUNIQ EBADFD EREMCHG ELIBACC ELIBBAD
    ELIBSCN ELIBMAX ELIBEXEC EILSEQ ERESTART ESTRPIPE EUSERS ENOTSOCK EDESTADDRREQ EMSGSIZE EPROTOTYPE ENOPROTOOPT
    EPROTONOSUPPORT ESOCKTNOSUPPORT EOPNOTSUPP EPFNOSUPPORT EAFNOSUPPORT EADDRINUSE EADDRNOTAVAIL ENETDOWN ENETUNREACH
    ENETRESET ECONNABORTED ECONNRESET ENOBUFS EISCONN ENOTCONN ESHUTDOWN ETOOMANYREFS ETIMEDOUT ECONNREFUSED EHOSTDOWN
    EHOSTUNREACH EALREADY EINPROGRESS ESTALE EUCLEAN ENOTNAM ENAVAIL EISNAM EREMOTEIO EDQUOT ENOMEDIUM EMEDIUMTYPE
    ECANCELED ENOKEY EKEYEXPIRED EKEYREVOKED EKEYREJECTED EOWNERDEAD ENOTRECOVERABLE
""".split()

# Where glibc's words are not musl's, for the errors that a program here is likely to meet.
_MESSAGES = {
    "EIO": "Input/output error",
    "ENOMEM": "Cannot allocate memory",
    "EBUSY": "Device or resource busy",
    "EXDEV": "Invalid cross-device link",
    "EMFILE": "Too many open files",
    "ENOTTY": "Inappropriate ioctl for device",
    "ESPIPE": "Illegal seek",
    "EDOM": "Numerical argument out of domain",
    "ERANGE": "Numerical result out of range",
    "EDEADLK": "Resource deadlock avoided",
    "ENAMETOOLONG": "File name too long",
    "ELOOP": "Too many levels of symbolic links",
    "EOVERFLOW": "Value too large for defined data type",
    "EILSEQ": "Invalid or incomplete multibyte or wide character",
    "EOPNOTSUPP": "Operation not supported",
    "EADDRINUSE": "Address already in use",
    "ENETUNREACH": "Network is unreachable",
    "ETIMEDOUT": "Connection timed out",
}

_MESSAGE_BYTES = 64


def adopt_linux_numbers() -> bytes:
    """Renumbers the errno module and OSError's subclasses. Returns the table that additions.wat reads."""
    to_linux = bytearray(256)
    messages = ["Success"] + ["Unknown error"] * 255
    for number, name in enumerate(_LINUX_ORDER, 1):
        if stock := getattr(errno, name, None):
            to_linux[stock] = number
            messages[number] = _MESSAGES.get(name) or os.strerror(stock)

    (subclasses,) = (
        found
        for found in gc.get_referrers(FileNotFoundError)
        if type(found) is dict and found.get(errno.ENOENT) is FileNotFoundError
    )
    for table in (subclasses, errno.errorcode):
        renumbered = {to_linux[stock]: value for stock, value in table.items() if stock < 256 and to_linux[stock]}
        table.clear()
        table.update(renumbered)
    for name, stock in list(vars(errno).items()):
        if not name.startswith("E"):
            continue
        if stock < 256 and to_linux[stock]:
            setattr(errno, name, to_linux[stock])
        else:
            delattr(errno, name)
    return bytes(to_linux) + b"".join(message.encode().ljust(_MESSAGE_BYTES, b"\0") for message in messages)
