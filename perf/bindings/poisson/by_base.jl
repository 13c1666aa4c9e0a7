"The step in plain Julia, with BLAS for the dot products."
module ByBase

using LinearAlgebra: BLAS, dot

# Each of these four ways gives a function that adds `A * p` to `q`.

function views_made((; triangles, corners, K), q, p)
    (K1, K2, K3), (c1, c2, c3) = K, corners
    return () -> @views q[triangles] .+= K1 .* p[c1] .+ K2 .* p[c2] .+ K3 .* p[c3]
end

function views_kept((; triangles, corners, K), q, p)
    (K1, K2, K3), (p1, p2, p3), v = K, map(c -> view(p, c), corners), view(q, triangles)
    return () -> v .+= K1 .* p1 .+ K2 .* p2 .+ K3 .* p3
end

function two_statements((; triangles, corners, K), q, p)
    (K1, K2, K3), (p1, p2, p3), v = K, map(c -> view(p, c), corners), view(q, triangles)
    shares = similar(K1)
    return () -> (shares .= K1 .* p1 .+ K2 .* p2 .+ K3 .* p3; v .+= shares)
end

function element_loop((; triangles, K), q, p)
    K1, K2, K3 = K
    return () -> @inbounds for t in axes(triangles, 2)
        nodes = (triangles[1, t], triangles[2, t], triangles[3, t])
        p1, p2, p3 = p[nodes[1]], p[nodes[2]], p[nodes[3]]
        for a in 1:3
            q[nodes[a]] += K1[a, t] * p1 + K2[a, t] * p2 + K3[a, t] * p3
        end
    end
end

"A step that multiplies in one of those ways, its wait and its `u`."
function stepper(way, problem)
    (; boundary, residual) = problem
    u, r, p, q = zero(residual), copy(residual), copy(residual), zero(residual)
    multiply = way(problem, q, p)
    function step(squared)
        q .= 0
        multiply()
        q[boundary] .= 0
        α = squared / dot(p, q)
        u .+= α .* p
        r .-= α .* q
        next = dot(r, r)
        p .= r .+ (next / squared) .* p
        return next
    end
    return (; step, wait = Returns(nothing), u)
end

end
