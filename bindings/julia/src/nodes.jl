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
    throw(ArgumentError("this needs elements that are one of $Element, not $T"))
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

# A node joins its parts' lists, so each `y .* y` would double them. Repeats do no harm and take
# time to find, so they are dropped only past this many, which is well above one operation's arrays.
const MANY_BORROWED = 256

description(entry::Borrowed) = (objectid(entry.array), entry.address, entry.length)

const NONE = Any[]

"""
One reference to an `ixv_array`. It has no type parameters, so its users are compiled once. Its
lists are shared with other nodes, so none is ever changed in place.
"""
Base.@kwdef mutable struct Node
    @atomic pointer::Ptr{Cvoid} # NULL until it is made from the recipe, and once finalized
    type::DataType
    const device::Device
    width::Int = 0              # of a record, the words along its hidden axis
    recipe::Any = nothing
    repeats::Bool = false       # an index may select one element twice
    has_corners::Bool = false   # its records are the elements at a mesh's cells
    order::UInt32 = 0           # as a destination, its flags for the order of repeats
    blank::Bool = false         # new memory that nothing has used yet, so it has nothing to lose
    origin::Any = nothing       # the arguments of the `ixview` that made it
    renewal::Any = nothing      # how to make it again, once its `reads` have changed

    # What it takes over from its parts.
    borrowed::Vector{Borrowed} = NOTHING_BORROWED
    resident::Vector{Resident} = NO_RESIDENTS  # in the library's GPU memory
    allocations::Vector{UInt} = NO_ALLOCATIONS # the addresses of DeviceArrays
    foreign::Any = nothing                     # one that is another package's GPU array
    callbacks::Any = nothing                   # keeps alive the Julia functions that it calls
    loops::Vector{Any} = NONE                  # that must run before it is read
    reads::Vector{Any} = NONE                  # that its translations rest on
end

const NO_ALLOCATIONS = UInt[]

Node(@nospecialize(type::DataType), device::Device, pointer::Ptr{Cvoid} = C_NULL) =
    Node(; pointer, type, device)

is_record(@nospecialize(x))::Bool = x isa Node && x.width != 0

"A node for a call that may be given the hidden axis of records. Any other call refuses those."
struct Words
    node::Node
end

function handle((; node)::Words)::Ptr{Cvoid}
    pointer = @atomic node.pointer
    return pointer == C_NULL ? realize!(node) : pointer
end

handle(node::Node)::Ptr{Cvoid} = node.width == 0 ? handle(Words(node)) : dtype(node.type)

# `ccall` keeps its argument alive, and with it all that the node has borrowed.
Base.unsafe_convert(::Type{Ptr{Cvoid}}, node::Union{Node,Words}) = handle(node)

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

function merged(a::Vector{Any}, b::Vector{Any})::Vector{Any}
    (a === b || isempty(b)) && return a
    isempty(a) && return b
    return vcat(a, Any[x for x in b if !any(known -> known === x, a)])
end

function inherit!(node::Node, part::Node)::Node
    note_use!(part)
    node.resident = merged(node.resident, part.resident)
    node.allocations = merged(node.allocations, part.allocations)
    node.loops, node.reads = merged(node.loops, part.loops), merged(node.reads, part.reads)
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
    check(make(Words(parent), arguments..., out))
    return like!(adopt(out, (parent,)), parent)
end

"Let a view of `parent` keep what is known of its elements."
function like!(node::Node, parent::Node)::Node
    node.repeats, node.order, node.has_corners = parent.repeats, parent.order, parent.has_corners
    is_record(parent) && ((node.type, node.width) = (parent.type, parent.width))
    return node
end

"Another node for the same description, which can be changed without changing `node`."
function twin(node::Node)::Node
    Raw.ixv_retain(Words(node))
    other = like!(adopt(Ref(handle(Words(node))), (node,)), node)
    other.origin = node.origin
    return other
end

"A `Vector` that grows or shrinks may move, which leaves the library with a stale address."
check_borrowed(node::Node)::Nothing = foreach(check_borrowed, node.borrowed)
check_borrowed(entry::Borrowed)::Nothing =
    is_unmoved(entry.array, entry)::Bool ? nothing : refuse_moved(entry.length, length(entry.array))

@noinline refuse_moved(before::Int, now::Int) = throw(
    ArgumentError(
        "an array of length $before was resized or moved after a view of it was made, and now " *
        "has length $now. Make the view again.",
    ),
)

is_unmoved(array::AbstractArray, entry::Borrowed)::Bool =
    claim(array) == entry.address && length(array) == entry.length

kind(node::Node)::Int32 = Raw.ixv_array_kind(Words(node))
rank(node::Node)::Int = Raw.ixv_array_ndim(Words(node)) - is_record(node)
extent(node::Node, axis::Int)::Int =
    GC.@preserve node unsafe_load(Raw.ixv_array_shape(Words(node)), rank(node) - axis + 1)
sizes_of(node::Node)::Vector{Int} = Int[extent(node, axis) for axis in 1:rank(node)]
device(node::Node)::Device = node.device
is_ordered(node::Node)::Bool = node.order & Raw.IXV_ORDERED != 0
library_axis(node::Node, axis::Int)::Int32 = rank(node) - axis
library_shape(node::Node, sizes::Vector{Int})::Vector{Int} =
    is_record(node) ? push!(reverse(sizes), node.width) : reverse(sizes)

"Describe memory that belongs to `owner`."
function wrap(
    owner::Borrowed,
    address::Ptr{Cvoid},
    @nospecialize(T::Type),
    sizes::Vector{Int},
    strides::Vector{Int},
    place::Device = cpu();
    flags::UInt32 = UInt32(0),
)::Node
    out, (; type, id) = Ref(C_NULL), place
    shape, steps = reverse(sizes), reverse(strides)
    if !(T <: Element)
        push!(shape, layout(T).width)
        push!(steps .*= layout(T).width, 1)
    end
    code = dtype(T <: Element ? T : layout(T).word)
    check(Raw.ixv_wrap(type, id, address, code, length(shape), shape, steps, flags, out))
    node = as_records!(adopt(out), T)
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

reshaped(node::Node, sizes::Vector{Int})::Node = with_sizes(Raw.ixv_reshape, node, sizes)

"`node` broadcast to these sizes."
stretched(node::Node, sizes::Vector{Int})::Node = with_sizes(Raw.ixv_broadcast, node, sizes)

function with_sizes(make::F, node::Node, sizes::Vector{Int})::Node where {F}
    sizes == sizes_of(node) && return node
    shape = library_shape(node, sizes)
    return derive(make, node, length(shape), shape)
end

flattened(node::Node)::Node = reshaped(node, [prod(sizes_of(node))])

function permuted(node::Node, order::Vector{Int})::Node
    axes = Int32[library_axis(node, axis) for axis in reverse(order)]
    is_record(node) && push!(axes, length(order))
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
    is_record(parent) && (flags |= Raw.IXV_ROW_ELEMENTS)
    GC.@preserve indices begin
        check(Raw.ixv_view_paired(Words(parent), length(axes), axes, pointers, flags, out), indices)
    end
    node = like!(adopt(out, pushfirst!(copy(indices), parent)), parent)
    node.repeats |= flags & Raw.IXV_UNIQUE == 0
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
