"""Refusing a GPU that is not there.

libmxnet first checks a GPU's number when it queues work for it. For a new array that work may be
the deletion, and an error there ends the process. So we check before an array is made.
"""

import re
from typing import Any

import mxnet as mx
from mxnet.base import MXNetError

_GPU_NAME = re.compile(r"gpu(?:\((-?\d+)\))?")


def require(*contexts: Any) -> None:
    """Raise if one of these Contexts, or names such as 'gpu(1)', is a GPU that is not there."""
    for context in contexts:
        if match := _GPU_NAME.fullmatch(str(context)):
            number = int(match[1] or 0)
            if not has_gpu(number):
                raise MXNetError(f"found no GPU number {number}: {_why_absent()}")


def has_gpu(number: int) -> bool:
    # It asks every time, because a forked child loses the GPUs that its parent has used.
    try:
        return bool(0 <= number < mx.context.num_gpus())
    except MXNetError:
        return False


def _why_absent() -> str:
    if not mx.runtime.Features().is_enabled("CUDA"):
        return "this libmxnet was built without CUDA"
    try:
        count = mx.context.num_gpus()
        if count == 0:
            # num_gpus reports a missing or outdated driver as zero. This call passes the cause on.
            mx.context.gpu_memory_info(0)
            return "the driver shows none"
    except MXNetError as error:
        last_line = str(error).strip().splitlines()[-1]
        return f"the driver says: {last_line.rpartition(': ')[2]}"
    return "there is only GPU 0" if count == 1 else f"there are only GPUs 0 to {count - 1}"
