"The step in plain Julia, with BLAS for the dot products."
module ByBase

using LinearAlgebra: BLAS, dot

"Base cannot index by cells, so its views need them, and the matrices, torn into columns."
function torn((; cells, K))
    triangles, entries = stack(cells), stack(K)
    corners, columns = ntuple(b -> triangles[b:b, :], 3), ntuple(b -> entries[:, b, :], 3)
    return triangles, columns, corners
end

# Each of these four ways gives a function that adds `A * p` to `q`.

function views_made(problem, q, p)
    triangles, (K1, K2, K3), (c1, c2, c3) = torn(problem)
    return () -> @views q[triangles] .+= K1 .* p[c1] .+ K2 .* p[c2] .+ K3 .* p[c3]
end

function views_kept(problem, q, p)
    triangles, K, corners = torn(problem)
    (K1, K2, K3), (p1, p2, p3), v = K, map(c -> view(p, c), corners), view(q, triangles)
    return () -> v .+= K1 .* p1 .+ K2 .* p2 .+ K3 .* p3
end

function two_statements(problem, q, p)
    triangles, K, corners = torn(problem)
    (K1, K2, K3), (p1, p2, p3), v = K, map(c -> view(p, c), corners), view(q, triangles)
    shares = similar(K1)
    return () -> (shares .= K1 .* p1 .+ K2 .* p2 .+ K3 .* p3; v .+= shares)
end

function element_loop((; cells, K), q, p)
    return () -> @inbounds for t in eachindex(cells)
        cell = cells[t]
        shares = K[t] * map(node -> @inbounds(p[node]), cell)
        for a in 1:3
            q[cell[a]] += shares[a]
        end
    end
end

"A step that multiplies in one of those ways and has run once, its wait and its `u`."
function stepper(way, problem)
    (; boundary, residual) = problem
    u, r, p, q = zero(residual), copy(residual), copy(residual), zero(residual)
    multiply, squared = way(problem, q, p), Ref(dot(r, r))
    function step()
        q .= 0
        multiply()
        q[boundary] .= 0
        α = squared[] / dot(p, q)
        u .+= α .* p
        r .-= α .* q
        next = dot(r, r)
        p .= r .+ (next / squared[]) .* p
        squared[] = next
    end
    step()
    return (; step, wait = Returns(nothing), u)
end

end
