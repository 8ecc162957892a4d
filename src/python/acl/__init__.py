"""pyACL, for the runtime calls that Foothill has. The calls of models and media are absent."""

import os
from ctypes import c_char_p, c_int, c_int32

from acl import rt as rt
from acl import util as util
from acl._binding import Out, bind, text_of

finalize = bind("aclFinalize")
get_version = bind("aclrtGetVersion", Out(c_int32), Out(c_int32), Out(c_int32))
data_type_size = bind("aclDataTypeSize", c_int)


def init(config_path: str | os.PathLike[str] | None = None) -> int:
    return int(bind("aclInit", c_char_p)(os.fsencode(config_path) if config_path else None))


def get_soc_name() -> str | None:
    return text_of("aclrtGetSocName")


def get_recent_err_msg() -> str | None:
    return text_of("aclGetRecentErrMsg")
