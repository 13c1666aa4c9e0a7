# Base's functions of a CuArray and an array of ours together. Left to CUDA.jl or to Base, each
# would be ambiguous, pass a view to a kernel, or read the elements one by one.

using .CUDA: AnyCuArray
using IxView: IxMatrix, LinearAlgebra

const Either = Union{AnyCuArray,IxArray}

Base.mapreducedim!(f, op, R::AnyCuArray, A::IxArray) =
    @invoke Base.mapreducedim!(f, op, R::AbstractArray, A::IxArray)

for (A, B) in ((IxArray, AnyCuArray), (AnyCuArray, IxArray))
    @eval Base.map(f, a::$A, b::$B, rest::Either...) = IxView.map_arrays(f, a, b, rest...)
    @eval Base.map!(f, a::$A, b::$B, rest::Either...) = IxView.map_arrays!(f, a, b, rest...)
    @eval Base.map!(f, to::$A, a::$A, b::$B, rest::Either...) =
        IxView.map_arrays!(f, to, a, b, rest...)
    @eval Base.mapreduce(f, op, a::$A, b::$B, rest::Either...; keywords...) =
        IxView.mapreduce_arrays(f, op, (a, b, rest...); keywords...)
end

for N in 1:2, A in (IxMatrix, CuArray{<:Any,2}), B in (IxArray{<:Any,N}, CuArray{<:Any,N})
    (A <: IxArray) == (B <: IxArray) || @eval Base.:*(a::$A, b::$B) = IxView.product(a, b)
    for C in (IxArray{<:Any,N}, CuArray{<:Any,N})
        allequal(T <: IxArray for T in (C, A, B)) && continue
        @eval LinearAlgebra.mul!(c::$C, a::$A, b::$B, α::Number, β::Number) =
            IxView.multiply!(c, a, b, α, β)
    end
end

# These stay CUDA.jl's, with its tests of the indices. `vcat` and its kin end in `setindex!`.
Base.getindex(A::CuArray, index::IxArray) = A[CuArray(index)]
Base.setindex!(A::CuArray, values::IxArray, i::Union{AbstractArray,Colon}) =
    setindex!(A, CuArray(values), i)
Base.setindex!(A::CuArray, values::IxArray, i, j, rest...) =
    setindex!(A, CuArray(values), i, j, rest...)
