# LinearAlgebra's reductions, whose generic methods would wait for each element in turn.

function LinearAlgebra.dot(a::IxArray, b::IxArray)
    x, y = vec(resolved(a)), vec(resolved(b))
    if length(x) != length(y)
        throw(DimensionMismatch("cannot multiply lengths $(length(x)) and $(length(y))"))
    end
    return mapreduce(identity, +, eltype(x) <: Real ? lazy.(x .* y) : lazy.(conj.(x) .* y))
end

function LinearAlgebra.norm(A::IxArray, p::Real = 2)
    p == 2 || return LinearAlgebra.norm(Array(A), p)
    squares = sum(lazy.(abs2.(float.(A))))
    # Squares that overflow or underflow need LinearAlgebra's scaling.
    safe = floatmin(squares) / eps(typeof(squares)) <= squares < Inf
    return safe ? sqrt(squares) : LinearAlgebra.norm(Array(A))
end
