"""A device other than the CPU, with real values, for testing the GPU path without a GPU.

It is PyTorch's spare backend, with CPU tensors inside. It refuses what CUDA and MPS refuse: mixed
devices, another device's generator, NumPy, and float64. It has no autocast and no fused kernels.
Importing this registers the backend for good, so only a process of its own should do so.
"""

from contextlib import ExitStack, contextmanager
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode
from torch.utils import backend_registration
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from course import training


class _Backend(backend_registration._DummyBackendModule):
    def get_amp_supported_dtype(self):
        return [torch.float16]


backend_registration._setup_privateuseone_for_python_backend("second", _Backend())
DEVICE = torch.device("second", 0)
_TAKE_CPU_TENSORS = ("copy_", "index", "index_put", "index_put_", "_index_put_impl_")
_generators = {}


class _There(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, inner):
        if inner.dtype == torch.float64:
            raise TypeError("this device has no float64")
        layout = inner.shape, inner.stride(), inner.storage_offset()
        tensor = cls._make_wrapper_subclass(cls, *layout, dtype=inner.dtype, device=DEVICE)
        tensor.inner = inner
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, _types, args=(), kwargs=None):
        return _compute(operation, args, kwargs or {})

    def tolist(self):
        return self.inner.tolist()

    def __reduce_ex__(self, protocol):
        return self.inner.__reduce_ex__(protocol)


def _compute(operation, args, kwargs):
    leaves = tree_leaves((args, kwargs))
    tensors = [each for each in leaves if isinstance(each, torch.Tensor)]
    reads = any(isinstance(tensor, _There) for tensor in tensors)
    writes = kwargs["device"].type == DEVICE.type if kwargs.get("device") else reads
    for generator in (each for each in leaves if isinstance(each, torch.Generator)):
        if (generator._cdata in _generators) != writes:
            raise RuntimeError("the generator is on another device")
    name = operation.overloadpacket.__name__
    may_mix = name == "copy_" or (name in _TAKE_CPU_TENSORS and isinstance(args[0], _There))
    if reads and not may_mix and any(t.ndim and not isinstance(t, _There) for t in tensors):
        raise RuntimeError(f"Expected all tensors to be on the same device ({name})")
    plain_args, plain_kwargs = tree_map_only(_There, lambda tensor: tensor.inner, (args, kwargs))
    if kwargs.get("device") and writes:
        plain_kwargs = {**plain_kwargs, "device": torch.device("cpu")}
    result = operation(*plain_args, **plain_kwargs)
    if not writes:
        return result
    given = {id(getattr(t, "inner", t)): t for t in tensors if operation._schema.is_mutable}
    return tree_map_only(
        torch.Tensor, lambda t: given[id(t)] if id(t) in given else _There(t), result
    )


class _Factories(TorchDispatchMode):
    def __torch_dispatch__(self, operation, _types, args=(), kwargs=None):
        return _compute(operation, args, kwargs or {})


class _Literals(TorchFunctionMode):
    """These two fill a tensor without going through the dispatcher."""

    def __torch_function__(self, function, _types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function in (torch.tensor, torch.as_tensor) and kwargs.get("device") == DEVICE:
            return function(*args, **kwargs | {"device": None}).to(DEVICE)
        return function(*args, **kwargs)


class _Hardware(training.Hardware):
    def generator(self, seed):
        generator = torch.Generator().manual_seed(seed)
        _generators[generator._cdata] = generator
        return generator


HARDWARE = _Hardware(DEVICE)


@contextmanager
def plugged_in():
    """Within this, the device is what `choose_hardware("auto")` finds."""
    choose = training.choose_hardware
    with ExitStack() as stack:
        for context in (
            _Factories(),
            _Literals(),
            torch.autograd.set_multithreading_enabled(False),
        ):
            stack.enter_context(context)
        with mock.patch.object(
            training,
            "choose_hardware",
            lambda name="auto": HARDWARE if name == "auto" else choose(name),
        ):
            yield
