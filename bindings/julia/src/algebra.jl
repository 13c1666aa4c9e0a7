# LinearAlgebra's products and norms, whose generic methods would go element by element.

function inner_product(a::AbstractArray, b::AbstractArray)
    x, y = vec(resolved(a)), vec(resolved(b))
    if length(x) != length(y)
        throw(DimensionMismatch("cannot multiply lengths $(length(x)) and $(length(y))"))
    end
    eltype(x) <: Element && eltype(y) <: Element || return mapreduce(LinearAlgebra.dot, +, x, y)
    return mapreduce(identity, +, eltype(x) <: Real ? lazy.(x .* y) : lazy.(conj.(x) .* y))
end

function LinearAlgebra.norm(A::IxArray{T}, p::Real = 2) where {T}
    (p == 2 && T <: Element) || return LinearAlgebra.norm(Array(A), p)
    squares = sum(lazy.(abs2.(float.(A))))
    # Squares that overflow or underflow need LinearAlgebra's scaling.
    safe = floatmin(squares) / eps(typeof(squares)) <= squares < Inf
    return safe ? sqrt(squares) : LinearAlgebra.norm(Array(A))
end

"`A * B` as a sum of lazy products, in the shape `size`."
function lazy_product(A::AbstractArray, B::AbstractArray, ::Type{T}, size::Dims{N}) where {T,N}
    (m, k), n = (Base.size(A, 1), Base.size(A, 2)), Base.size(B, 2)
    a, b = reshaped(leaf(A), [m, k, 1]), reshaped(leaf(B), [1, k, n])
    terms = converted(apply(*, Any[a, b]), T)
    return View{T,N,Array}(reshaped(reduced(+, terms, T, 2, nothing), Int[size...]), :checked)
end

function product_size(A::AbstractVecOrMat, B::AbstractVecOrMat)
    size(A, 2) == size(B, 1) && return (size(A, 1), Base.tail(size(B))...)
    throw(DimensionMismatch("cannot multiply size $(size(A)) by size $(size(B))"))
end

product_type(A::AbstractArray, B::AbstractArray) =
    Base.promote_op(LinearAlgebra.matprod, eltype(A), eltype(B))

"On the CPU, BLAS gains more than the copies cost."
multiplies_on_device(C, A, B)::Bool =
    device(C) != cpu() && all(is_element, (eltype(C), eltype(A), eltype(B)))

function multiply!(C::AbstractVecOrMat, a::AbstractVecOrMat, b::AbstractVecOrMat, α, β)
    A, B = resolved(a), resolved(b)
    if (size(C, 1), size(C, 2)) != (first(product_size(A, B)), size(B, 2))
        throw(DimensionMismatch("a product of size $(product_size(A, B)) does not fit $(size(C))"))
    end
    if multiplies_on_device(C, A, B)
        product = lazy_product(A, B, product_type(A, B), size(C))
        # As in BLAS, a zero factor drops its term, also where that is NaN.
        scaled = iszero(α) ? zero(eltype(C)) : isone(α) ? product : lazy.(product .* α)
        iszero(β) ? (C .= scaled) : (C .= copy(lazy.(scaled .+ as_view(C) .* β)))
    else
        through_host!(host -> LinearAlgebra.mul!(host, on_host(A), on_host(B), α, β), C)
    end
    return C
end

function product(a::AbstractVecOrMat, b::AbstractVecOrMat)
    A, B = resolved(a), resolved(b)
    H, place = common_home(home(A), home(B)), farthest((device(A), device(B)))
    return multiply!(new_like(H, product_type(A, B), product_size(A, B), place), A, B, true, false)
end

const PlainVector = Union{Vector,BitVector,AbstractRange,SubArray{<:Any,1,<:Array}}
const PlainMatrix = Union{
    Matrix,
    BitMatrix,
    SubArray{<:Any,2,<:Array},
    Adjoint{<:Any,<:Matrix},
    Transpose{<:Any,<:Matrix},
}
const IxVector, IxMatrix = IxArray{<:Any,1}, IxArray{<:Any,2}

# Another package's GPU array is strided too.
const Beside = Union{Plain,StridedArray}

for (A, B) in ((IxArray, IxArray), (IxArray, Beside), (Beside, IxArray))
    @eval LinearAlgebra.dot(a::$A, b::$B) = inner_product(a, b)
    @eval LinearAlgebra.axpy!(α::Number, x::$A, y::$B) = LinearAlgebra.axpby!(α, x, true, y)
    @eval function LinearAlgebra.axpby!(α::Number, x::$A, β::Number, y::$B)
        if length(x) != length(y)
            throw(DimensionMismatch("cannot add lengths $(length(x)) and $(length(y))"))
        end
        terms = lazy.(α .* reshape(x, size(y)))
        return isone(β) ? (y .+= terms) : (y .= terms .+ β .* y)
    end
end

for (Ix, Host) in ((IxVector, PlainVector), (IxMatrix, PlainMatrix))
    for (A, B) in ((IxMatrix, Ix), (IxMatrix, Host), (PlainMatrix, Ix))
        @eval Base.:*(A::$A, B::$B) = product(A, B)
    end
    for C in (Ix, Host), A in (IxMatrix, PlainMatrix), B in (Ix, Host)
        any(T -> T <: IxArray, (C, A, B)) || continue
        @eval LinearAlgebra.mul!(C::$C, A::$A, B::$B, α::Number, β::Number) =
            multiply!(C, A, B, α, β)
    end
end

for V in (IxVector, PlainVector)
    @eval Base.:*(row::Row, x::$V) = inner_product(row', x)
    @eval Base.:*(x::$V, row::Row) = x .* row
end
for M in (IxMatrix, PlainMatrix)
    @eval Base.:*(row::Row, A::$M) = transpose(transpose(A) * vec(row))
end

Base.:*(row::Transpose{<:Complex,<:Vector}, x::IxVector) = inner_product(conj(parent(row)), x)
Base.:*(row::Transpose{<:Real,<:Vector}, x::IxArray{<:Number,1}) = inner_product(parent(row), x)
Base.:*(row::Transpose{T,<:Vector}, x::IxArray{T,1}) where {T<:Real} = inner_product(parent(row), x)
LinearAlgebra.rmul!(A::IxArray, factor::Number) = A .*= factor
LinearAlgebra.lmul!(factor::Number, A::IxArray) = A .= factor .* A
