# The commonest view, `ixview(vector, index)`, is described to the library only when it is needed.
# Most are used once, and a description that awaits a finalizer costs more than a small statement.

"A parent or an index: a node, or else a dense vector's memory."
struct Part
    node::Union{Node,Nothing}
    device::Device
    address::Ptr{Cvoid}
    code::Int32
    length::Int
end

mutable struct Recipe
    const parent::Part
    const index::Part
    const flags::UInt32
    used::Bool # only a hint, so tasks may race on it
end

const Usual{T} = Union{DenseVector{T},IxArray{T,1}}

function index_node(
    A::Usual{T},
    I::Tuple{Union{Usual{<:Whole},Prepared{1,<:Any,Nothing}}},
    mode::Symbol,
    unique::Bool,
    order::UInt32,
)::Node where {T<:Element}
    (index,) = I
    if is_in_place(A) && is_in_place(index) && !isempty(A)
        a, b = hold(A), hold(index)
        parent, positions = Part(A, a), Part(index, b)
        place = parent.device == cpu() ? positions.device : parent.device
        if positions.device in (cpu(), place) && is_fixed(a) && is_fixed(b)
            node, flags = Node(T, place), recipe_flags(A, index, mode, unique)
            node.recipe = Recipe(parent, positions, flags, false)
            node.repeats = flags & Raw.IXV_UNIQUE == 0 || a isa Node && a.repeats
            node.order = a isa Node ? order | a.order : order
            node.origin = (A, I, mode)
            return take_parts!(node, a, b)
        end
    end
    return renewable(() -> view_node(A, I, mode, unique, order))
end

is_fixed(part::Union{Node,Borrowed})::Bool = part isa Borrowed || isempty(part.reads)

recipe_size(::Type{V}, I::Tuple) where {V} = ntuple(_ -> length(I[1])::Int, Val(ndims(V)))

recipe_flags(::Usual, ::Usual, mode::Symbol, unique::Bool) = view_flags(mode, unique)
recipe_flags(A::Usual, index::Prepared, ::Symbol, ::Bool) = prepared_flags(index, 1, length(A))

is_in_place(A::Usual)::Bool = A isa Union{Array,IxArray} || is_foreign(A)
is_in_place(::Prepared)::Bool = true

hold(A::Union{IxArray,Prepared})::Node = A.node
hold(A::DenseVector)::Borrowed = Borrowed(A)

Part(::Union{IxArray,Prepared}, node::Node) = Part(node, device(node), C_NULL, 0, 0)
Part(A::DenseVector{T}, owner::Borrowed) where {T} =
    Part(nothing, is_foreign(A) ? device(A) : cpu(), owner.address, static_dtype(T), owner.length)

take_parts!(node::Node, a::Node, b::Node) = inherit!(inherit!(node, a), b)
take_parts!(node::Node, a::Node, b::Borrowed) = inherit!(borrow!(node, [b]), a)
take_parts!(node::Node, a::Borrowed, b::Node) = take_parts!(node, b, a)
take_parts!(node::Node, a::Borrowed, b::Borrowed) = borrow!(node, [a, b])

function borrow!(node::Node, owners::Vector{Borrowed})::Node
    node.borrowed = owners
    for owner in owners
        owner.array isa Array || (node.foreign = owner.array)
    end
    return node
end

"A new reference to the library's description, for the caller to release."
function reference((; parent, index, flags)::Recipe)::Ptr{Cvoid}
    a = Ref(parent.node === nothing ? C_NULL : handle(parent.node))
    b = Ref(index.node === nothing ? C_NULL : handle(index.node))
    out = Ref(C_NULL)
    error = wrap!(a, parent)
    error == C_NULL && (error = wrap!(b, index))
    if error == C_NULL
        error = GC.@preserve parent index @inline Raw.ixv_view(a[], 0, b[], flags, out)
    end
    parent.node === nothing && Raw.ixv_release(a[])
    index.node === nothing && Raw.ixv_release(b[])
    check(error)
    return out[]
end

@inline function wrap!(out::Ref{Ptr{Cvoid}}, part::Part)::Ptr{Cvoid}
    part.node === nothing || return C_NULL
    (; type, id), shape = part.device, Ref(part.length)
    return @inline Raw.ixv_wrap(type, id, part.address, part.code, 1, shape, C_NULL, 0, out)
end

"Give a node the description that it lacks. Of tasks that do so at once, the first one wins."
@noinline function realize!(node::Node)::Ptr{Cvoid}
    recipe = node.recipe
    if recipe === nothing
        advice = "A finalizer can use only arrays that outlive it."
        throw(ArgumentError("the array has been finalized. $advice"))
    end
    pointer = reference(recipe::Recipe)
    if (@atomicreplace node.pointer C_NULL => pointer).success
        finalizer(release, node)
    else
        Raw.ixv_release(pointer)
    end
    return @atomic node.pointer
end
