# Source this in bash or zsh, to build and run programs against the toolkit that it lies in.
ASCEND_HOME_PATH=$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE:-$0}")" >/dev/null && pwd)
if [ -f "$ASCEND_HOME_PATH/lib64/libascendcl.so" ]; then
    export ASCEND_HOME_PATH
    export ASCEND_TOOLKIT_HOME="$ASCEND_HOME_PATH"
    export ASCEND_OPP_PATH="$ASCEND_HOME_PATH/opp"
    export DDK_PATH="$ASCEND_HOME_PATH"
    export NPU_HOST_LIB="$ASCEND_HOME_PATH/lib64"
    # The torch-npu wheel's own queue polls, and an interrupted script must wait for all it holds.
    export TASK_QUEUE_ENABLE="${TASK_QUEUE_ENABLE:-0}"
    export PATH="$ASCEND_HOME_PATH/bin:$ASCEND_HOME_PATH/tools/profiler/bin${PATH:+:$PATH}"
    export LD_LIBRARY_PATH="$ASCEND_HOME_PATH/lib64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
    export PYTHONPATH="$ASCEND_HOME_PATH/python/site-packages${PYTHONPATH:+:$PYTHONPATH}"
    export PKG_CONFIG_PATH="$ASCEND_HOME_PATH/lib64/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
    export CMAKE_PREFIX_PATH="$ASCEND_HOME_PATH${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}"
else
    echo "set_env.sh cannot tell where it is; source it in bash or zsh, or from its own directory" >&2
    unset ASCEND_HOME_PATH
    false
fi
