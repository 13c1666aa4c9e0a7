"""
As much of StaticArrays.jl as the examples, the benchmarks and the tests use, so that they need only
the standard library. In a program of your own, write `using StaticArrays`.
"""
module StaticVectors

using LinearAlgebra: LinearAlgebra, dot

export SMatrix, SVector

struct SVector{N,T} <: AbstractVector{T}
    data::NTuple{N,T}
end

SVector(elements::Number...) = SVector(promote(elements...))
SVector{N}(elements::NTuple{N,T}) where {N,T} = SVector{N,T}(elements)

"`L` is the number of elements, which are in column-major order."
struct SMatrix{M,N,T,L} <: AbstractMatrix{T}
    data::NTuple{L,T}
end

SMatrix{M,N}(elements::NTuple{L,T}) where {M,N,T,L} = SMatrix{M,N,T,L}(elements)

const Static = Union{SVector,SMatrix}

Base.size(::SVector{N}) where {N} = (N,)
Base.size(::SMatrix{M,N}) where {M,N} = (M, N)
Base.IndexStyle(::Type{<:Static}) = IndexLinear()
Base.@propagate_inbounds Base.getindex(a::Static, k::Int) = a.data[k]
Base.Tuple(a::Static) = a.data
Base.convert(::Type{SVector{N,T}}, v::SVector{N}) where {N,T} = SVector{N,T}(v.data)
Base.zero(::Type{SVector{N,T}}) where {N,T} = SVector(ntuple(_ -> zero(T), Val(N)))
Base.zero(v::SVector) = zero(typeof(v))

@inline Base.map(f::F, v::SVector{N}, others::SVector{N}...) where {F,N} =
    SVector(map(f, v.data, map(Tuple, others)...))

@inline Base.:+(a::SVector{N}, b::SVector{N}) where {N} = map(+, a, b)
@inline Base.:-(a::SVector{N}, b::SVector{N}) where {N} = map(-, a, b)
@inline Base.:-(v::SVector) = map(-, v)
@inline Base.:*(x::Number, v::SVector) = map(y -> x * y, v)
@inline Base.:*(v::SVector, x::Number) = x * v
@inline Base.:/(v::SVector, x::Number) = map(y -> y / x, v)
@inline Base.sum(v::SVector) = +(v.data...)

@inline LinearAlgebra.dot(a::SVector{N}, b::SVector{N}) where {N} = sum(map(dot, a, b))
@inline LinearAlgebra.norm(v::SVector) = sqrt(dot(v, v))

@generated function Base.:*(A::SMatrix{M,N}, v::SVector{N}) where {M,N}
    term(i, j) = :(A.data[$(i + M * (j - 1))] * v.data[$j])
    row(i) = foldl((sum, j) -> :($sum + $(term(i, j))), 2:N; init = term(i, 1))
    return :(@inline; SVector(($(map(row, 1:M)...),)))
end

end
