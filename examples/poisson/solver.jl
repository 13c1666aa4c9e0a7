# Conjugate gradients for -Δu = f with given boundary values. No matrix is ever assembled.

using IxView
using IxView: DeviceArray, prepare
using LinearAlgebra: dot

"The stiffness matrix of a mesh, as what it takes to multiply by it on one device."
struct Laplacian{M,P,B}
    K::NTuple{3,M}
    triangles::P
    corners::NTuple{3,P} # the rows of `triangles`
    boundary::B
    shares::M            # what each triangle gives to each of its corners
end

function Laplacian(mesh::Mesh, K, device)
    prepared(index) = prepare(index, length(mesh.x); device) # tested here, once
    return Laplacian(
        map(part -> DeviceArray(part; device), K),
        prepared(mesh.triangles),
        ntuple(b -> prepared(mesh.triangles[b:b, :]), 3),
        prepared(mesh.boundary),
        DeviceArray{Float64}(undef, size(mesh.triangles); device),
    )
end

"Sum each triangle's `shares` into its nodes, in the same order on every run and device."
function assemble!(q, A::Laplacian, shares)
    q .= 0
    ixview(q, A.triangles, ordered = true) .+= shares
    ixview(q, A.boundary) .= 0
    return q
end

"`q = A * p`, with zero on the boundary."
function multiply!(q, A::Laplacian, p)
    (K1, K2, K3), (c1, c2, c3) = A.K, A.corners
    @ixviews A.shares .= K1 .* p[c1] .+ K2 .* p[c2] .+ K3 .* p[c3]
    return assemble!(q, A, A.shares)
end

"One step, which takes and returns the squared norm of the residual `r`."
function step!(A, u, r, p, q, squared)
    multiply!(q, A, p)
    α = squared / dot(p, q)
    u .+= α .* p
    r .-= α .* q
    next = dot(r, r)
    p .= r .+ (next / squared) .* p
    return next
end

"The value at each node, where `f(x, y)` is the source and `g(x, y)` gives the boundary values."
function solve(mesh::Mesh, f, g, device; tolerance = 1e-10)
    (; x, y, triangles, boundary), (area, K) = mesh, elements(mesh)
    A = Laplacian(mesh, K, device)
    u, r, q = (DeviceArray(zero(x); device) for _ in 1:3)
    ixview(u, A.boundary) .= map(g, x[boundary], y[boundary])
    assemble!(r, A, map(f, x, y)[triangles] .* area ./ 3)
    r .-= multiply!(q, A, u)
    p, squared = copy(r), dot(r, r)
    enough = tolerance^2 * squared
    for _ in eachindex(x)
        squared <= enough && return Array(u)
        squared = step!(A, u, r, p, q, squared)
    end
    return error("conjugate gradients did not converge in $(length(x)) steps")
end
