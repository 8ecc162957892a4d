"""Devices, contexts, streams, events and memory."""

import itertools
from collections.abc import Callable
from ctypes import CFUNCTYPE, c_float, c_int, c_int32, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from acl._binding import Out, bind

_NEW = Out(c_void_p)

set_device = bind("aclrtSetDevice", c_int32)
reset_device = bind("aclrtResetDevice", c_int32)
get_device = bind("aclrtGetDevice", Out(c_int32))
get_device_count = bind("aclrtGetDeviceCount", Out(c_uint32))
get_run_mode = bind("aclrtGetRunMode", Out(c_int))
synchronize_device = bind("aclrtSynchronizeDevice")
device_can_access_peer = bind("aclrtDeviceCanAccessPeer", Out(c_int32), c_int32, c_int32)
device_enable_peer_access = bind("aclrtDeviceEnablePeerAccess", c_int32, c_uint32)
device_disable_peer_access = bind("aclrtDeviceDisablePeerAccess", c_int32)
set_op_wait_timeout = bind("aclrtSetOpWaitTimeout", c_uint32)
set_op_execute_time_out = bind("aclrtSetOpExecuteTimeOut", c_uint32)

create_context = bind("aclrtCreateContext", _NEW, c_int32)
destroy_context = bind("aclrtDestroyContext", c_void_p)
set_context = bind("aclrtSetCurrentContext", c_void_p)
get_context = bind("aclrtGetCurrentContext", _NEW)

create_stream = bind("aclrtCreateStream", _NEW)
create_stream_with_config = bind("aclrtCreateStreamWithConfig", _NEW, c_uint32, c_uint32)
destroy_stream = bind("aclrtDestroyStream", c_void_p)
destroy_stream_force = bind("aclrtDestroyStreamForce", c_void_p)
synchronize_stream = bind("aclrtSynchronizeStream", c_void_p)
synchronize_stream_with_timeout = bind("aclrtSynchronizeStreamWithTimeout", c_void_p, c_int32)
stream_query = bind("aclrtStreamQuery", c_void_p, Out(c_int))
stream_wait_event = bind("aclrtStreamWaitEvent", c_void_p, c_void_p)
set_stream_failure_mode = bind("aclrtSetStreamFailureMode", c_void_p, c_uint64)

create_event = bind("aclrtCreateEvent", _NEW)
create_event_with_flag = bind("aclrtCreateEventWithFlag", _NEW, c_uint32)
destroy_event = bind("aclrtDestroyEvent", c_void_p)
record_event = bind("aclrtRecordEvent", c_void_p, c_void_p)
reset_event = bind("aclrtResetEvent", c_void_p, c_void_p)
query_event_status = bind("aclrtQueryEventStatus", c_void_p, Out(c_int))
query_event_wait_status = bind("aclrtQueryEventWaitStatus", c_void_p, Out(c_int))
synchronize_event = bind("aclrtSynchronizeEvent", c_void_p)
event_elapsed_time = bind("aclrtEventElapsedTime", Out(c_float), c_void_p, c_void_p)

malloc = bind("aclrtMalloc", _NEW, c_size_t, c_int)
malloc_cached = bind("aclrtMallocCached", _NEW, c_size_t, c_int)
free = bind("aclrtFree", c_void_p)
malloc_host = bind("aclrtMallocHost", _NEW, c_size_t)
free_host = bind("aclrtFreeHost", c_void_p)
get_mem_info = bind("aclrtGetMemInfo", c_int, Out(c_size_t), Out(c_size_t))
memcpy = bind("aclrtMemcpy", c_void_p, c_size_t, c_void_p, c_size_t, c_int)
memcpy_async = bind("aclrtMemcpyAsync", c_void_p, c_size_t, c_void_p, c_size_t, c_int, c_void_p)
memcpy2d = bind("aclrtMemcpy2d", c_void_p, c_size_t, c_void_p, *[c_size_t] * 3, c_int)
memset = bind("aclrtMemset", c_void_p, c_size_t, c_int32, c_size_t)
memset_async = bind("aclrtMemsetAsync", c_void_p, c_size_t, c_int32, c_size_t, c_void_p)

subscribe_report = bind("aclrtSubscribeReport", c_uint64, c_void_p)
unsubscribe_report = bind("aclrtUnSubscribeReport", c_uint64, c_void_p)
process_report = bind("aclrtProcessReport", c_int32)

_Callback = CFUNCTYPE(None, c_void_p)
_launch_callback = bind("aclrtLaunchCallback", _Callback, c_void_p, c_int, c_void_p)
_waiting: dict[int, tuple[Callable[[Any], object], Any]] = {}
_keys = itertools.count(1)


def _run_callback(key: int) -> None:
    function, arguments = _waiting.pop(key)
    function(arguments)


_dispatcher = _Callback(_run_callback)


def launch_callback(function: Callable[[Any], object], data: Any, block: int, stream: int) -> int:
    key = next(_keys)
    _waiting[key] = function, data
    if status := _launch_callback(_dispatcher, key, block, stream):
        del _waiting[key]
    return int(status)
