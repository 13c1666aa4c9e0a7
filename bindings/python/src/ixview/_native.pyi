"""The C extension, whose source is in bindings/python/native. It runs at each call."""

from collections.abc import Callable, Sequence
from types import CodeType, FrameType
from typing import Any, TypeAlias, TypeVar, final

from typing_extensions import Buffer, Self

from ._array import Array
from ._library import Returned
from ._node import Node, Tensors
from ._queues import Queue
from ._regions import Region
from ._streams import Origin
from .torch._lazy import Lazy
from .torch._prepared import Prepared

# The address, the CUDA device or -1, the type's code, the shape, and the strides in elements.
Layout: TypeAlias = tuple[int, int, int, tuple[int, ...], tuple[int, ...]]
_Write: TypeAlias = tuple[int, CodeType | None, int]  # the time, and the code and instruction of the statement
_Target = TypeVar("_Target", bound=Holder)

ASSIGN: int  # in place of an update's operator
MANY: int  # tensors or callbacks in a node, past which their repeats are dropped

def load(library: int) -> None:
    """Find the library's functions, through its handle from dlopen."""

def connect(**hooks: object) -> None:
    """Give it some of the package's classes, functions and state. native.h lists them."""

# Handles and nodes.

class Handle:
    """Holds one reference. A function of `lib` takes it both as a handle and as the `out` parameter that fills it."""

    value: int | None  # setting it takes over a reference
    def __bool__(self) -> bool: ...
    def share(self, other: Handle) -> Self:
        """Refer to what the other one does."""

def out_parameter(value: object, /) -> object:
    """As the `from_param` of a pointer to a handle, which takes a Handle too."""

class NodeBase(Handle):
    callbacks: tuple[object, ...]  # that it calls Python by. The library does not keep them alive.
    indexing: tuple[Sequence[int], int] | None  # the axes that its indices select along, and their flags
    origins: tuple[Origin, ...]  # of its parts on a GPU. Work runs on the first one's stream.
    owner: object  # the caller's object that a write would change, or None if the memory is the library's
    parts: tuple[Node, ...]  # the operands, or the parent and then its indices
    tensors: Tensors  # among its parts. The owner's comes first.
    # On the inputs of a lazy result. For a result of brackets, the first is on the parent. There are none if it is
    # live, and None stands for an array or a slice of one, which a lazy result must watch.
    watches: tuple[Watch, ...] | None
    write_flags: int  # of the assignments and updates through it, and through its views
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def kind(self) -> int: ...
    def region(self) -> Region | None:
        """The memory that it is, or that it is a view of. None if there is none, or it has no elements."""

def blank(origins: tuple[Origin, ...] = (), owner: object = None, /) -> Node:
    """A node for a function of the library to fill."""

def take(parent: Node, axis: int, index: Node, flags: int, /) -> Node:
    """A live view."""

def combine(op: int, a: Node, b: Node, /) -> Node:
    """An expression, with no watches yet."""

# Describing inputs.

def from_float(value: float, /) -> Node: ...
def from_integer(value: int, /) -> Node: ...
def from_ndarray(array: Any, /) -> Node: ...
def from_tensor(tensor: Any, /) -> Node: ...
def node_of(array: Holder | Node, /) -> Node: ...
def address_of(exporter: Buffer, /) -> int: ...
def wrap(layout: Layout, read_only: bool, keep: object, origins: tuple[Origin, ...], owner: object, /) -> Node:
    """Describe memory. `keep` lives until no array or queued work needs that."""

def to_fresh_node(value: object, /) -> Node:
    """For the parts of a live view, which forgets their watches."""

def use_exchange_api(capsule: object, /) -> bool:
    """Describe tensors through it from now on, and say so, if it is a DLPackExchangeAPI that can."""

def require_usable(tensors: Tensors, /) -> None:
    """Tested at each use, since a view may be kept while the grad mode or a tensor changes."""

# Watches.

@final
class Watch:
    """On the memory of one array. With no array it is never stale."""

    spoiled_by: _Write | None
    time: int  # up to which the log has been searched
    def __new__(cls, array: Node | None, /) -> Self: ...
    @property
    def array(self) -> Node | None: ...

def watch(parts: Sequence[Node], watches: tuple[Watch, ...] = (), /) -> tuple[Watch, ...]:
    """The watches of a lazy result that is made from these parts now, after any that it has already."""

def watch_selection(parent: Node, indices: Sequence[Node], /) -> tuple[Watch, ...]:
    """The watches of parent[indices], which NumPy would copy. A live parent keeps its place among them."""

def require_fresh(watches: tuple[Watch, ...] | None, /) -> None: ...
def count_watches() -> int: ...
def all_watches() -> list[Watch]: ...
def log_write(dst: Node, code: CodeType | None, instruction: int, /) -> None:
    """A statement at that instruction has written through `dst`."""

def was_just_written(parent: Watch, /) -> bool:
    """Whether this thread's last write went through the brackets with that first watch, and no other made it stale.

    Then the array holds what NumPy's copy would, and the assignment that ends `a[i] += v` has nothing to do.
    """

def tick() -> int:
    """The time for a write that the caller logs."""

def waiting_writes() -> tuple[int, list[tuple[Region, _Write]]]:
    """The time, and the writes that it still holds."""

def forget_writes(until: int, /) -> None: ...

# Queues and statements.

class QueueBase:
    keeper: object  # keeps the stream alive
    may_capture: bool  # its stream is a GPU's, and not the default one
    @property
    def handle(self) -> Handle: ...
    @property
    def faulted(self) -> bool: ...
    def label(self) -> None:
        """Name what is queued next after `users_frame()`."""

    def poll(self) -> None:
        """Raise its fault, if it has one."""

    def sync(self) -> None:
        """Wait for it, and then poll."""

def queue_of(origin: Origin | None, /) -> Queue:
    """This thread's queue for the origin's current stream, or for the CPU."""

def sync_ended() -> None:
    """Wait for the queues of threads that have ended, and raise a fault of theirs."""

def users_frame() -> FrameType:
    """The nearest frame that is not ours."""

def statement(op: int, target: _Target, value: object, /) -> _Target:
    """Assign or update, and raise any fault."""

def write(queue: Handle, dst: Handle, op: int, src: Handle, flags: int, /) -> Returned | None:
    """Only ixv_assign or ixv_update."""

def run_block(queue: Handle, block: Handle, /) -> Returned | None: ...
def note_write(queue: Queue, dst: Node, /) -> None:
    """Tell the watches and autograd of a write that has just been queued."""

def increment_versions(tensors: tuple[object, ...], /) -> None:
    """Tell autograd that they have been written."""

# The bases of the public classes.

class Holder:
    _node: Node
    _is_selected: bool  # in a lazy result of brackets, which the assignment that ends `+=` could not read

class Indexable(Holder):
    """Its brackets leave all but the commonest keys to the methods `_get` and `_set`."""

    def __getitem__(self, key: object, /) -> Array: ...
    def __setitem__(self, key: object, value: object, /) -> None: ...

class Operand:
    """Its operators need nothing of a subclass but a `_node`."""

    def __add__(self, other: object, /) -> Array: ...
    def __radd__(self, other: object, /) -> Array: ...
    def __sub__(self, other: object, /) -> Array: ...
    def __rsub__(self, other: object, /) -> Array: ...
    def __mul__(self, other: object, /) -> Array: ...
    def __rmul__(self, other: object, /) -> Array: ...
    def __truediv__(self, other: object, /) -> Array: ...
    def __rtruediv__(self, other: object, /) -> Array: ...
    def __floordiv__(self, other: object, /) -> Array: ...
    def __rfloordiv__(self, other: object, /) -> Array: ...
    def __mod__(self, other: object, /) -> Array: ...
    def __rmod__(self, other: object, /) -> Array: ...
    def __pow__(self, other: object, /) -> Array: ...
    def __rpow__(self, other: object, /) -> Array: ...
    def __lshift__(self, other: object, /) -> Array: ...
    def __rlshift__(self, other: object, /) -> Array: ...
    def __rshift__(self, other: object, /) -> Array: ...
    def __rrshift__(self, other: object, /) -> Array: ...
    def __xor__(self, other: object, /) -> Array: ...
    def __rxor__(self, other: object, /) -> Array: ...
    def __and__(self, other: object, /) -> Array: ...
    def __rand__(self, other: object, /) -> Array: ...
    def __or__(self, other: object, /) -> Array: ...
    def __ror__(self, other: object, /) -> Array: ...

class ArrayBase(Indexable):
    def __iadd__(self, value: object, /) -> Self: ...
    def __isub__(self, value: object, /) -> Self: ...
    def __imul__(self, value: object, /) -> Self: ...
    def __itruediv__(self, value: object, /) -> Self: ...
    def __ifloordiv__(self, value: object, /) -> Self: ...
    def __imod__(self, value: object, /) -> Self: ...
    def __ipow__(self, value: object, /) -> Self: ...
    def __ilshift__(self, value: object, /) -> Self: ...
    def __irshift__(self, value: object, /) -> Self: ...
    def __ixor__(self, value: object, /) -> Self: ...
    def __iand__(self, value: object, /) -> Self: ...
    def __ior__(self, value: object, /) -> Self: ...

def view(a: object, axis: int, index: object, flags: int, /) -> Array | None:
    """A live view, or None if the index is a mask."""

def make_public_view(module: str, documentation: str, /) -> Any:
    """A function that makes a view with no options itself, and passes other calls to the hook `view`."""

# For ixview.torch.

def borrow(tensor: Any, ndim: int = 0, /) -> Lazy:
    """A tensor's memory, with trailing axes until it has `ndim`."""

def route(ways: tuple[Callable[..., Any], ...], count: int, arguments: tuple[Any, ...], /) -> Any:
    """Call the kernel, the recorder for autograd, or the dispatcher. The first `count` arguments are tensors."""

class LazyBase(Handle):
    def __add__(self, other: Self, /) -> Self: ...
    def __sub__(self, other: Self, /) -> Self: ...
    def __mul__(self, other: Self, /) -> Self: ...
    def __truediv__(self, other: Self, /) -> Self: ...
    def apply(self, op: int, other: Self = ..., /) -> Self: ...
    def cast_to(self, code: int, /) -> Self: ...
    def take(self, axis: int, index: Self, flags: int, /) -> Self: ...
    def reshape(self, shape: tuple[int, ...], /) -> Self: ...
    def broadcast(self, shape: tuple[int, ...], /) -> Self: ...
    def where(self, condition: Self, other: Self, /) -> Self: ...
    def skip_unless(self, condition: Self, /) -> Self: ...

class EdgesBase:
    """For tensors with as many axes as `like`. Their rows lie along `dim`."""

    ndim: int
    origins: tuple[Origin, ...]
    _axis: int
    _mode: int
    _src: Lazy | None
    _prepared_src: Prepared | None
    _prepared_dst: Prepared | None
    def __new__(cls, like: Any, src: Any, dst: Any, sources: int, extent: int, dim: int, mode: str, /) -> Self: ...
    def shape(self, place: int, /) -> tuple[int, ...]: ...
    def read(self, place: int, array: Lazy, axis: int = ..., /) -> Lazy:
        """For each edge, its row of an array in that place."""

    def empty(self, shape: tuple[int, ...], dtype: Any, /) -> tuple[Any, Lazy]:
        """A new tensor, which lives at least as long as this, and its memory."""

    def fill(self, out: Lazy, op: int, values: Lazy, /) -> None:
        """Each element of new memory, perhaps through a view, becomes the combination of its values, or else zero."""

    def update(self, out: Lazy, op: int, values: Lazy, /) -> None: ...
    def reduce(self, place: int, op: int, values: Lazy, dtype: Any, /) -> tuple[Any, Lazy]:
        """A row for each edge, combined into new memory in that place. Views that are made later report no fault."""
