# The library's arrays, seen with Julia's axis order: sizes, strides and axes are reversed here.

const DTYPES = IdDict{DataType,Int32}(
    Bool => Raw.IXV_BOOL,
    Int8 => Raw.IXV_I8,
    Int16 => Raw.IXV_I16,
    Int32 => Raw.IXV_I32,
    Int64 => Raw.IXV_I64,
    UInt8 => Raw.IXV_U8,
    UInt16 => Raw.IXV_U16,
    UInt32 => Raw.IXV_U32,
    UInt64 => Raw.IXV_U64,
    Float16 => Raw.IXV_F16,
    Float32 => Raw.IXV_F32,
    Float64 => Raw.IXV_F64,
    ComplexF32 => Raw.IXV_COMPLEX64,
    ComplexF64 => Raw.IXV_COMPLEX128,
)
const TYPES = Dict{Int32,DataType}(code => type for (type, code) in DTYPES)
const Whole = Union{Int8,Int16,Int32,Int64,UInt8,UInt16,UInt32,UInt64}
const Float = Union{Float16,Float32,Float64}
const Inexact = Union{Float,ComplexF32,ComplexF64}
const Element = Union{keys(DTYPES)...}

function dtype(@nospecialize(T::Type))::Int32
    T isa DataType && haskey(DTYPES, T) && return DTYPES[T]
    throw(ArgumentError("IxView has no element type $T. It has $Element."))
end

@generated static_dtype(::Type{T}) where {T<:Element} = DTYPES[T]

"A Julia array whose address the library has. Holding it keeps the memory from the collector."
mutable struct Borrowed # mutable, so that passing it in a dynamic call allocates nothing
    const array::AbstractArray
    const address::Ptr{Cvoid}
    const length::Int
end

Borrowed(array::AbstractArray) = Borrowed(array, claim(array), length(array))

const NOTHING_BORROWED = Borrowed[]

# A node joins its parts' lists, so each `y .* y` would double them. Repeats do no harm and take time
# to find, so they are dropped only past this many, which is well above one operation's arrays.
const MANY_BORROWED = 256

description(entry::Borrowed) = (objectid(entry.array), entry.address, entry.length)

"One reference to an `ixv_array`. It has no type parameters, so its users are compiled once."
mutable struct Node
    @atomic pointer::Ptr{Cvoid} # NULL until it is made from the recipe, and once finalized
    recipe::Any                 # a Recipe, or nothing
    const type::DataType
    const device::Device
    borrowed::Vector{Borrowed}  # shared between nodes, so never changed in place
    resident::Vector{Resident}  # its parts in the library's GPU memory; shared likewise
    foreign::Any                # a part that is another package's GPU array, or nothing
    repeats::Bool               # an index may select one element twice
    order::UInt32               # as a destination, its flags for the order of repeats
    blank::Bool                 # new memory that nothing has used yet, so it has nothing to lose
    origin::Any                 # the arguments of the `ixview` that made it, or nothing
    callbacks::Any              # keeps alive the Julia functions that it calls, or is nothing
    allocations::Vector{UInt}   # the addresses of its DeviceArrays; shared, like `borrowed`
end

const NO_ALLOCATIONS = UInt[]

function Node(@nospecialize(type::DataType), device::Device, pointer::Ptr{Cvoid} = C_NULL)
    no_parts = (NOTHING_BORROWED, NO_RESIDENTS, nothing)
    unused = (false, 0, false, nothing, nothing, NO_ALLOCATIONS)
    return Node(pointer, nothing, type, device, no_parts..., unused...)
end

function handle(node::Node)::Ptr{Cvoid}
    pointer = @atomic node.pointer
    return pointer == C_NULL ? realize!(node) : pointer
end

# `ccall` keeps its argument alive, and with it all that the node has borrowed.
Base.unsafe_convert(::Type{Ptr{Cvoid}}, node::Node) = handle(node)

function release(node::Node)::Nothing
    EXITING[] && return nothing
    node.recipe = nothing
    return Raw.ixv_release(@atomicswap node.pointer = C_NULL)
end

"Take over the reference in `out`, to an array made of `parts`."
function adopt(out::Ref{Ptr{Cvoid}}, parts::Union{Vector{Node},Tuple{Vararg{Node}}} = ())::Node
    place = Device(Raw.ixv_array_device_type(out[]), Raw.ixv_array_device_id(out[]))
    node = finalizer(release, Node(TYPES[Raw.ixv_array_dtype(out[])], place, out[]))
    return foldl(inherit!, parts; init = node)
end

# Tasks share nodes, so it writes only where it must.
note_use!(node::Node)::Nothing = (node.blank && (node.blank = false); nothing)

merged(a::Vector{UInt}, b::Vector{UInt})::Vector{UInt} =
    isempty(a) ? b : all(in(a), b) ? a : vcat(a, Base.filter(!in(a), b))

function inherit!(node::Node, part::Node)::Node
    note_use!(part)
    node.resident = merged(node.resident, part.resident)
    node.allocations = merged(node.allocations, part.allocations)
    part.foreign === nothing || (node.foreign = part.foreign)
    part.callbacks === nothing || (node.callbacks = Any[node.callbacks, part.callbacks])
    if isempty(node.borrowed)
        node.borrowed = part.borrowed
    elseif !isempty(part.borrowed)
        node.borrowed = vcat(node.borrowed, part.borrowed)
        length(node.borrowed) > MANY_BORROWED && unique!(description, node.borrowed)
    end
    return node
end

"A node that describes no array, but stands for all that `nodes` use, on a GPU if any of it is."
function joined(nodes::Vector{Node})::Node
    remote = findfirst(node -> device(node) != cpu(), nodes)
    place = remote === nothing ? cpu() : device(nodes[remote])
    return foldl(inherit!, nodes; init = Node(Nothing, place))
end

"Call one of the library's functions that make a view of `parent`."
function derive(make::F, parent::Node, arguments...)::Node where {F}
    out = Ref(C_NULL)
    check(make(parent, arguments..., out))
    node = adopt(out, (parent,))
    node.repeats, node.order = parent.repeats, parent.order
    return node
end

"Another node for the same description, which can be changed without changing `node`."
function twin(node::Node)::Node
    Raw.ixv_retain(node)
    other = adopt(Ref(handle(node)), (node,))
    other.repeats, other.order, other.origin = node.repeats, node.order, node.origin
    return other
end

"A `Vector` that grows or shrinks may move, which leaves the library with a stale address."
function check_borrowed(node::Node)::Nothing
    for entry in node.borrowed
        is_unmoved(entry.array, entry)::Bool && continue
        throw(
            ArgumentError(
                "an array of length $(entry.length) was resized or moved after a view of it " *
                "was made, and now has length $(length(entry.array)). Make the view again.",
            ),
        )
    end
end

is_unmoved(array::AbstractArray, entry::Borrowed)::Bool =
    claim(array) == entry.address && length(array) == entry.length

rank(node::Node)::Int = Raw.ixv_array_ndim(node)
extent(node::Node, axis::Int)::Int =
    GC.@preserve node unsafe_load(Raw.ixv_array_shape(node), rank(node) - axis + 1)
sizes_of(node::Node)::Vector{Int} = Int[extent(node, axis) for axis in 1:rank(node)]
device(node::Node)::Device = node.device
is_ordered(node::Node)::Bool = node.order & Raw.IXV_ORDERED != 0
library_axis(node::Node, axis::Int)::Int32 = rank(node) - axis

"Describe memory that belongs to `owner`."
function wrap(
    owner::Borrowed,
    address::Ptr{Cvoid},
    code::Int32,
    sizes::Vector{Int},
    strides::Vector{Int},
    place::Device = cpu();
    flags::UInt32 = UInt32(0),
)::Node
    out, (; type, id) = Ref(C_NULL), place
    shape, steps = reverse(sizes), reverse(strides)
    check(Raw.ixv_wrap(type, id, address, code, length(shape), shape, steps, flags, out))
    node = adopt(out)
    node.borrowed = [owner]
    return node
end

function scalar(value::T)::Node where {T<:Number}
    out = Ref(C_NULL)
    check(Raw.ixv_scalar(dtype(T), Ref(value), out))
    return adopt(out)
end

"The `count` integers from `first` on, which take no memory."
function counter(first::Int, count::Int)::Node
    out = Ref(C_NULL)
    check(Raw.ixv_range(first, count, out))
    return adopt(out)
end

selected(node::Node, axis::Int, position::Int)::Node =
    derive(Raw.ixv_select, node, library_axis(node, axis), position - 1)

sliced(node::Node, axis::Int, first::Int, count::Int, step::Int)::Node =
    derive(Raw.ixv_slice, node, library_axis(node, axis), first - 1, count, step)

reshaped(node::Node, sizes::Vector{Int})::Node =
    sizes == sizes_of(node) ? node : derive(Raw.ixv_reshape, node, length(sizes), reverse(sizes))

flattened(node::Node)::Node = reshaped(node, [prod(sizes_of(node))])

function permuted(node::Node, order::Vector{Int})::Node
    axes = Int32[library_axis(node, axis) for axis in reverse(order)]
    return derive(Raw.ixv_permute, node, length(axes), axes)
end

"Swap the axes of a matrix, or make a vector a row."
transposed(node::Node)::Node =
    rank(node) == 1 ? reshaped(node, [1, extent(node, 1)]) : permuted(node, [2, 1])

"Index the axes from `axis` on, one for each of `indices`, which are broadcast together."
function indexed(parent::Node, axis::Int, indices::Vector{Node}, flags::UInt32)::Node
    axes = Int32[library_axis(parent, axis + k - 1) for k in eachindex(indices)]
    pointers = Ptr{Cvoid}[handle(index) for index in indices]
    out = Ref(C_NULL)
    GC.@preserve indices begin
        check(Raw.ixv_view_paired(parent, length(axes), axes, pointers, flags, out), indices)
    end
    node = adopt(out, pushfirst!(copy(indices), parent))
    node.repeats = parent.repeats || flags & Raw.IXV_UNIQUE == 0
    node.order = parent.order
    return node
end

function unary(op::Int32, a::Node)::Node
    out = Ref(C_NULL)
    check(Raw.ixv_unary(op, a, out))
    return adopt(out, (a,))
end

function binary(op::Int32, a::Node, b::Node)::Node
    out = Ref(C_NULL)
    error = Raw.ixv_binary(op, a, b, out)
    error == C_NULL || check(error, [a, b])
    return adopt(out, (a, b))
end

function choose(condition::Node, a::Node, b::Node)::Node
    out, parts = Ref(C_NULL), [condition, a, b]
    check(Raw.ixv_where(condition, a, b, out), parts)
    return adopt(out, parts)
end

"The library's own conversion: integers wrap, and a float loses its fraction."
function cast(a::Node, @nospecialize(T::Type))::Node
    a.type === T && return a
    out = Ref(C_NULL)
    check(Raw.ixv_cast(a, dtype(T), out))
    return adopt(out, (a,))
end
