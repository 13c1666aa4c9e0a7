# Base's and LinearAlgebra's wrappers around our arrays, whose own methods would go element by
# element. One that strides can describe is used in place, and any other through a copy on the host.

"The wrappers that keep their parent's elements, perhaps in another order or as another type."
const REARRANGEMENTS =
    (SubArray, Base.ReshapedArray, Base.ReinterpretArray, PermutedDimsArray, Adjoint, Transpose)

"The matrices that store only some of their elements."
const STRUCTURES = (
    LinearAlgebra.Diagonal,
    LinearAlgebra.Bidiagonal,
    LinearAlgebra.Tridiagonal,
    LinearAlgebra.SymTridiagonal,
    LinearAlgebra.Symmetric,
    LinearAlgebra.Hermitian,
    LinearAlgebra.UpperTriangular,
    LinearAlgebra.LowerTriangular,
    LinearAlgebra.UnitUpperTriangular,
    LinearAlgebra.UnitLowerTriangular,
    LinearAlgebra.UpperHessenberg,
)

const WRAPPERS = (REARRANGEMENTS..., STRUCTURES...)
const Structure, Wrapper = Union{STRUCTURES...}, Union{WRAPPERS...}

"The type of a wrapper `W` around a `P`."
function around(W::Type, P::Type)
    W === PermutedDimsArray && return W{<:Any,<:Any,<:Any,<:Any,<:P}
    W === Base.ReinterpretArray && return W{<:Any,<:Any,<:Any,<:P}
    return W === SubArray || W === Base.ReshapedArray ? W{<:Any,<:Any,<:P} : W{<:Any,<:P}
end

around(kinds::Tuple, P::Type) = Union{(around(W, P) for W in kinds)...}

# A type cannot be recursive. Deeper ones are rare, since `view`, `reshape` and `transpose` of an
# array of ours wrap nothing.
const Inner = Union{IxArray,around(WRAPPERS, IxArray)}
const Wrapped = around(WRAPPERS, Inner)
const Ours = Union{IxArray,Wrapped}

"The arrays that a wrapper is made of."
inner(A::Wrapper) = (parent(A),)
inner(A::SubArray) = (parent(A), parentindices(A)...)
inner(A::Union{LinearAlgebra.Bidiagonal,LinearAlgebra.SymTridiagonal}) = (A.dv, A.ev)
inner(A::LinearAlgebra.Tridiagonal) = (A.dl, A.d, A.du)

"The same wrapper around other arrays."
rewrap(A::Wrapper, parts...) = typeof(A).name.wrapper(parts...)
rewrap(A::Base.ReshapedArray, part) = reshape(part, size(A))
rewrap(::Base.ReinterpretArray{T,N,S,P,false}, part) where {T,N,S,P} = reinterpret(T, part)
rewrap(::Base.ReinterpretArray{T,N,S,P,true}, part) where {T,N,S,P} = reinterpret(reshape, T, part)
rewrap(::PermutedDimsArray{T,N,order}, part) where {T,N,order} = PermutedDimsArray(part, order)
rewrap(A::LinearAlgebra.Symmetric, part) = LinearAlgebra.Symmetric(part, Symbol(A.uplo))
rewrap(A::LinearAlgebra.Hermitian, part) = LinearAlgebra.Hermitian(part, Symbol(A.uplo))
rewrap(A::LinearAlgebra.Bidiagonal, dv, ev) = LinearAlgebra.Bidiagonal(dv, ev, Symbol(A.uplo))

"Whether this is, or wraps, an array of ours or another package's GPU array."
needs_download(_)::Bool = false
needs_download(A::AbstractArray)::Bool = A isa IxArray || is_foreign(A) || has_our_style(A)
needs_download(A::Wrapper)::Bool = any(map(needs_download, inner(A)))

has_our_style(A::AbstractArray)::Bool = Broadcast.BroadcastStyle(typeof(A)) isa Style

"`x` with `f(A)` in place of each array `A` of ours, or on a GPU, that it is or wraps."
replaced(_, x) = x
replaced(f::F, A::IxArray) where {F} = f(A)
replaced(f::F, A::Wrapper) where {F} =
    needs_download(A) ? rewrap(A, map(part -> replaced(f, part), inner(A))...) : A
replaced(f::F, A::AbstractArray) where {F} =
    is_foreign(A) ? f(A) : has_our_style(A) ? with_fields(x -> replaced(f, x), A) : A

# An index is only read.
replaced(f::F, A::SubArray) where {F} =
    needs_download(A) ? view(replaced(f, parent(A)), map(on_host, parentindices(A))...) : A

"""
Another package's wrapper with `f` of each field, or itself if its type cannot hold those. No
constructor is called, since that may do more than store its arguments.
"""
@noinline function with_fields(@nospecialize(f), @nospecialize(A::AbstractArray))
    ismutable(A) && return A
    old = Any[getfield(A, k) for k in 1:nfields(A)]
    new = Any[f(field) for field in old]
    changes = IdDict{Any,Any}(zip(typeof.(old), typeof.(new)))
    try
        T = typeof(A).name.wrapper{Any[get(changes, p, p) for p in typeof(A).parameters]...}
        return @ccall jl_new_structv(T::Any, new::Ptr{Any}, length(new)::UInt32)::Any
    catch failure
        failure isa TypeError || rethrow()
        return A
    end
end

"`x` for Base's own code, with copies on the host."
on_host(x) = replaced(Array, x)
on_host(bc::Broadcasted) = Broadcasted(bc.f, map(on_host, bc.args))

"Call `write!(on_host(A))`, and copy what it wrote back to `A`."
function through_host!(write!::F, A::AbstractArray) where {F}
    copies = Pair{Any,Any}[]
    host = replaced(array -> last(push!(copies, array => Array(array))).second, A)
    has_our_style(host) && describe(host) # it throws: Base's code would only come back here
    write!(host)
    foreach(((array, copy),) -> copyto!(array, copy), copies)
    return A
end

home(A::Structure) = home(first(inner(A)))
device(A::Wrapper)::Device = device(first(inner(A)))

device(A::SubArray)::Device = farthest(device(x) for x in inner(A) if x isa AbstractArray)

"A source that strides cannot describe. Its copy goes to the device that it came from."
function collected(A::Wrapper)::Node
    node = collected(Array(on_host(A)))
    return device(A) == cpu() ? node : read_only(copy_to_device(node, device(A)))
end

collected(A::AbstractArray)::Node = collected(Array(on_host(A)))

read_only(node::Node)::Node = choose(scalar(true), node, node)

# A DeviceArray is dense, so its bytes can be cut into other elements as a whole.
function in_place(A::Base.ReinterpretArray{T,N,S,<:DeviceArray}) where {T,N,S}
    (is_storable(T) && A.readable && A.writable) || return nothing # or padding would show
    row = reinterpreted(flattened(words(parent(A).node)), T <: Element ? T : layout(T).word)
    T <: Element && return reshaped(row, Int[size(A)...])
    return as_records!(twin(reshaped(row, Int[layout(T).width, size(A)...])), T)
end

"A wrapper's elements, for reading."
as_view(A::IxArray) = A
as_view(A::AbstractArray{T,N}) where {T,N} = View{T,N,home(A)}(describe_or_collect(A), :checked)

"The node by which the library can write an array where it lies, or nothing."
writable_node(A::IxArray) = A.node

function writable_node(A::AbstractArray)
    suitable = is_storable(eltype(A)) && !Base.has_offset_axes(A) && !conjugates_parent(A)
    return suitable ? in_place(A) : nothing
end

conjugates_parent(_)::Bool = false
conjugates_parent(A::Wrapper)::Bool = A isa Adjoint{<:Complex} || conjugates_parent(first(inner(A)))

"""
Call `write!(B, near)`, where `B` is `A` as a view of ours or else a copy on the host, and `near`
brings another array to where `B` can use it.
"""
function modify!(write!::F, A::AbstractArray) where {F}
    writable_node(A) === nothing && return through_host!(B -> write!(B, on_host), A)
    write!(as_view(A), identity)
    return A
end

"`A .= bc` where the library cannot write `A`, such as a `BitArray`, or a sparse or banded matrix."
@noinline @nospecializeinfer function store_through_host!(
    @nospecialize(A),
    @nospecialize(bc::Broadcasted),
)::Nothing
    # The library knows no axes but those that start at 1.
    source = Base.has_offset_axes(A) ? on_host(bc) : on_host(Broadcast.broadcasted(lazy, bc))
    through_host!(host -> host .= source, A)
    return nothing
end

# Base's own array can have ours as an index.
const Indexed = SubArray{
    <:Any,
    <:Any,
    <:Array,
    <:Union{
        Tuple{IxArray,Vararg{Any}},
        Tuple{Any,IxArray,Vararg{Any}},
        Tuple{Any,Any,IxArray,Vararg{Any}},
    },
}

Broadcast.BroadcastStyle(::Type{<:Indexed}) = Style()

# LinearAlgebra has a method for each of its structures, which one for a union would not beat.
for W in WRAPPERS
    @eval Broadcast.BroadcastStyle(::Type{<:$(around(W, Union{Ours,Indexed}))}) = Style()
end

# Any other style would end in a loop over our elements.
Broadcast.result_style(style::Style, ::Broadcast.BroadcastStyle) = style
Broadcast.result_style(::Broadcast.BroadcastStyle, style::Style) = style
Broadcast.result_style(style::Style, ::Style) = style

Base.mapreduce(f, op, A::Wrapped; keywords...) = mapreduce(f, op, as_view(A); keywords...)
Base.collect(A::Wrapped) = collect(on_host(A))
Base.summary(io::IO, A::Wrapped) =
    print(io, size_text(size(A)), " ", nameof(typeof(A)), " of a ", summary(first(inner(A))))

for W in WRAPPERS
    V = around(W, Inner)
    if W <: Union{Structure,Adjoint,Transpose}
        @eval Base.Matrix{T}(A::$V) where {T} = Matrix{T}(on_host(A))
    else
        @eval Base.Array{T,N}(A::$V) where {T,N} = Array{T,N}(on_host(A))
    end
    @eval Base.fill!(A::$V, value) = modify!((B, _) -> fill!(B, value), A)
end

# Base's indexing by arrays ends in these two, with the bounds checked. Methods of `getindex` and
# `setindex!` would be ambiguous with those of each wrapper.
const BaseIndex = Union{Real,AbstractArray}

Base._unsafe_getindex(::IndexStyle, A::Wrapped, I::Vararg{BaseIndex,M}) where {M} =
    as_view(A)[map(own_index, I)...]

own_index(index) = index
own_index(index::Base.LogicalIndex) = index.mask

store_indexed!(A::Wrapped, values, I::Tuple) =
    modify!((B, near) -> setindex!(B, near(values), map(near ∘ own_index, I)...), A)
store_indexed!(A::Array, values::Ours, I::Tuple) = setindex!(A, Array(values), I...)

for I in (:(Vararg{BaseIndex}), :(Vararg{BaseIndex,1}), :(Vararg{BaseIndex,2}))
    @eval Base._unsafe_setindex!(::IndexStyle, A::Wrapped, x, I::$I) = store_indexed!(A, x, I)
    @eval Base._unsafe_setindex!(::IndexStyle, A::Array, x::Ours, I::$I) = store_indexed!(A, x, I)
end

Base.setindex!(A::Array, values::Ours, I::AbstractVector{Int}) = store_indexed!(A, values, (I,))
