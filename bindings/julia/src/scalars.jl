# One element at a time. That is cheap on the CPU. On a GPU each one waits, so a program may ask for
# an element, but Base's generic functions may not loop over them.

const ScalarIndex = Union{Integer,CartesianIndex}

on_gpu(A::IxArray)::Bool = device(A) != cpu()

Base.IndexStyle(::Type{<:DeviceArray}) = IndexLinear()

Base.@propagate_inbounds function Base.getindex(A::IxArray, I::ScalarIndex...)
    recording() === nothing || refuse_in_block()
    v = resolved(A)
    on_gpu(v) || return host_element(v, I...)
    refuse_library_loop(v)
    return downloaded_element(v, checked_position(v, I))
end

Base.@propagate_inbounds function Base.setindex!(A::IxArray{T}, value, I::ScalarIndex...) where {T}
    v = resolved(A)
    on_gpu(v) && refuse_library_loop(v)
    stored = !on_gpu(v) && recording() === nothing && store_on_host!(v, convert(T, value), I...)
    stored || store_element!(v, convert(T, value), I)
    return A
end

function checked_position(A::IxArray{T,N}, I::Tuple)::Dims{N} where {T,N}
    checkbounds(A, I...)
    return Tuple(CartesianIndices(A)[I...])
end

@noinline function downloaded_element(A::IxArray{T}, position::Dims)::T where {T}
    node = A.node
    Missing <: T || return read_element(T, node, position)
    read_element(Bool, is_null(node), position) && return missing
    return read_element(nonmissingtype(T), node, position)
end

function read_element(::Type{T}, node::Node, position::Dims)::T where {T}
    value = Ref{T}()
    GC.@preserve value begin
        host = Base.unsafe_convert(Ptr{Cvoid}, value)
        download(node, Int[position...], host, sizeof(T))
    end
    return value[]
end

@noinline store_element!(A::IxArray, value, I::Tuple) = fill!(ixview(A, I...), value)

Base.@propagate_inbounds function host_address(A::DeviceArray{T}, I...)::Ptr{T} where {T}
    (@atomic :monotonic A.node.pointer) == C_NULL && realize!(A.node) # it throws: A is finalized
    return A.address + (LinearIndices(A)[I...] - 1) * sizeof(T)
end

Base.@propagate_inbounds function host_element(A::DeviceArray{T}, I::ScalarIndex...) where {T}
    @boundscheck checkbounds(A, I...)
    return GC.@preserve A load(host_address(A, I...))
end

load(address::Ptr) = unsafe_load(address)
load(address::Ptr{Bool}) = unsafe_load(Ptr{UInt8}(address)) != 0

Base.@propagate_inbounds function store_on_host!(A::DeviceArray, value, I::ScalarIndex...)::Bool
    @boundscheck checkbounds(A, I...)
    GC.@preserve A unsafe_store!(host_address(A, I...), value)
    return true
end

function host_element(v::IxArray{T}, I::ScalarIndex...)::T where {T}
    position = checked_position(v, I)
    value = at_origin(getindex, v.node, position)
    return value === nothing ? downloaded_element(v, position) : value
end

function store_on_host!(v::IxArray, value, I::ScalarIndex...)::Bool
    store!(A, J...) = (A[J...] = value; true)
    return at_origin(store!, v.node, checked_position(v, I)) !== nothing
end

const HostMemory{T} = Union{Array{T},DeviceArray{T}}
const HostIndex = Union{Int,Colon,OrdinalRange{Int},HostMemory{<:Whole}}

"""
`access(A, J...)` for the element of the parent `A` that a view has at `position`. The library would
plan a kernel for it, which takes far longer. It gives nothing if the library must: for other kinds
of view, and for a bad index, whose meaning depends on the mode.
"""
@inline function at_origin(access::F, node::Node, position::Dims) where {F}
    check_borrowed(node)
    return at_origin(access, node.origin, position)
end

at_origin(_, _, ::Dims) = nothing

function at_origin(
    access::F,
    (A, I)::Tuple{HostMemory,Tuple{Vararg{HostIndex}},Symbol},
    position::Dims,
) where {F}
    J = Base.reindex(to_indices(A, I), position)
    return checkbounds(Bool, A, J...) ? access(A, J...) : nothing
end

# A view's elements are computed together, by one kernel.
function Base.iterate(A::IxArray, (elements, k) = (for_loop(A), 1))
    return k <= length(elements) ? (elements[k], (elements, k + 1)) : nothing
end

@inline function Base.iterate(A::DeviceArray, k::Int = 1)
    on_gpu(A) && refuse_loop("iterating over", A)
    return k in eachindex(A) ? (@inbounds(A[k]), k + 1) : nothing
end

"The elements of `A` for a loop on the host."
for_loop(A::IxArray) = on_gpu(A) ? refuse_loop("iterating over", A) : Array(A)

# These loop over indices, which costs a kernel for each element of an expression. A factorisation
# would also work on an array from `similar`, which LAPACK does not take.
for name in (:rotl90, :rotr90, :rot180, :inv)
    @eval Base.$name(A::IxArray{<:Any,2}) = sent_back($name(for_loop(A)), A)
end
for name in (:det, :logdet, :lu, :qr, :svd, :svdvals, :eigen, :eigvals, :cholesky, :pinv, :opnorm)
    @eval LinearAlgebra.$name(A::IxArray{<:Number,2}; keywords...) =
        sent_back(LinearAlgebra.$name(for_loop(A); keywords...), A)
end

Base.hash(A::IxArray, seed::UInt) = hash(for_loop(A), seed)
Base.mapfoldr(f, op, A::IxArray; keywords...) = mapfoldr(f, op, for_loop(A); keywords...)
Base.mapslices(f, A::IxArray; dims) = sent_back(mapslices(f, for_loop(A); dims), A)
Base.replace(A::IxArray, pairs::Pair...; keywords...) =
    sent_back(replace(for_loop(A), pairs...; keywords...), A)

@noinline function refuse_loop(action::String, @nospecialize(A::AbstractArray))
    recording() === nothing || refuse_in_block()
    throw(
        ArgumentError(
            "$action a $(summary(A)) would wait for the GPU at each element. " *
            "Copy it to the host first, with `Array(v)`.",
        ),
    )
end
