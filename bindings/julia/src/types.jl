# The array types that users hold.

"What the library reads and writes: a [`View`](@ref), `MaskedView` or [`DeviceArray`](@ref)."
abstract type IxArray{T,N} <: AbstractArray{T,N} end

"""
What [`ixview`](@ref) and [`lazy`](@ref) return. It holds no elements: each use reads its parent
and its indices anew. `H` is the type of array that `copy` gives.
"""
struct View{T,N,H,S} <: IxArray{T,N}
    source::S # a Node or a Selection
    size::Dims{N}
    mode::Symbol
end

"One of Julia's arrays at a vector of its own. Unlike a node, it can be made with no allocation."
struct Selection{A<:Array,I<:AbstractVector}
    parent::A
    index::I
    address::Ptr{Cvoid} # of the parent when the view was made,
    count::Int          # and its length
    unique::Bool
    order::UInt32
end

Base.getproperty(v::View, name::Symbol) =
    name === :node ? node_of(v, getfield(v, :source)) : getfield(v, name)

node_of(::View, node::Node)::Node = current(node)

"""
    IxView.DeviceArray(A; device = IxView.gpu())
    IxView.DeviceArray{T}(undef, size; device = IxView.gpu())

A dense column-major array in the library's own memory: a copy of `A`, or uninitialised.
`Array` brings it back.
"""
struct DeviceArray{T,N} <: IxArray{T,N}
    node::Node
    size::Dims{N}
    address::Ptr{T}
end

"An array of ours that may have `missing`."
const Nullable{N} = IxArray{T,N} where {T>:Missing}

"An array that selects where it is `true`."
const Mask = AbstractArray{<:Union{Bool,Missing}}

"Index arrays that select along neighbouring axes together."
struct Paired
    components::Vector{Node}
end

"An index array whose elements are the corners of a mesh's cells, along its first axis."
struct Cells
    corners::Node
end

Base.size(A::IxArray) = A.size

size_tuple(node::Node, ::Val{N}) where {N} = ntuple(axis -> extent(node, axis), Val(N))

View{T,N,H}(node::Node, mode::Symbol) where {T,N,H} =
    View{T,N,H,Node}(node, size_tuple(node, Val(N)), mode)

"`node` is new memory, so if it has the words of records, it may be told so."
function DeviceArray{T,N}(node::Node) where {T,N}
    is_nullable(node) && (node = plain_copy(node, device(node)))
    node.type === T || as_records!(node, T)
    return DeviceArray{T,N}(node, size_tuple(node, Val(N)), Raw.ixv_array_data(Words(node)))
end

"The [`Device`](@ref) of an array. A view with any part on a GPU is on that GPU."
device(A::IxArray)::Device = device(A.node)
device(A::AbstractArray)::Device = home(A) === Array ? cpu() : device(describe(A))

"The mode that a view or prepared index was made with, such as `:checked` or `:inbounds`."
mode(v::View)::Symbol = v.mode
mode(::DeviceArray)::Symbol = :checked

size_text(size::Dims{N}) where {N} =
    N == 0 ? "0-dimensional" : N == 1 ? "$(size[1])-element" : join(size, '×')

order_text(node::Node)::String =
    is_ordered(node) ? ", ordered" : node.order == 0 ? "" : ", reproducible"

function Base.summary(io::IO, A::IxArray{T,N}) where {T,N}
    shape = size_text(size(A))
    print(io, shape, " IxView.", nameof(typeof(A)), "{", T, ", ", N, "} on ", device(A))
    A isa DeviceArray || print(io, ", ", mode(A), order_text(A.node))
    return nothing
end

# Showing an array must not run a kernel, wait, or take a fault from the code that should get it.
Base.show(io::IO, A::IxArray) = summary(io, A)
Base.show(io::IO, ::MIME"text/plain", A::IxArray) = summary(io, A)

# A field-by-field copy would hold the library's pointer without a reference to it.
Base.deepcopy_internal(A::DeviceArray, seen::IdDict) = get!(() -> copy(A), seen, A)
Base.deepcopy_internal(::Node, ::IdDict) =
    throw(ArgumentError("a view cannot be deep-copied. `copy` gives its elements."))
