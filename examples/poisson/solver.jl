# Conjugate gradients for -Δu = f with given boundary values. No matrix is ever assembled.

using IxView
using IxView: @fused, DeviceArray, lazy, prepare
using LinearAlgebra: dot

const STEPS_PER_LOOK = 10 # reading the residual waits for the device

"A mesh on one device, with each triangle's element matrix in `K`."
function discretize(mesh::Mesh, device)
    prepared(index) = prepare(index, length(mesh.points); device) # tested here, once
    points = DeviceArray(mesh.points; device)
    cells, boundary = prepared(mesh.cells), prepared(mesh.boundary)
    return (; points, cells, boundary, K = stiffness.(ixview(points, cells)))
end

"Zero once the residual is, so that steps past an exact solution change nothing."
ratio(a, b) = iszero(b) ? zero(a) : a / b

"""
Take a step from `u`, whose residual is `r`. Return a block that takes another, and the array with
no axes in which it keeps the residual's squared norm. No number leaves the device.
"""
function conjugate_gradients((; cells, boundary, K), u, r; reproducible::Bool = true)
    p, q = copy(r), zero(r)
    squared = DeviceArray(fill(dot(r, r)); device = IxView.device(r))
    step = @fused begin
        ixview(q, cells; reproducible) .+= K .* p[cells]
        q[boundary] .= 0
        α = lazy.(ratio.(squared, dot(p, q)))
        u .+= α .* p
        r .-= α .* q
        q .= 0
        next = dot(r, r)
        p .= r .+ ratio.(next, squared) .* p
        squared .= next
    end
    return step, squared
end

"The value at each node, where `f(point)` is the source and `g(point)` gives the boundary values."
function solve(mesh::Mesh, f, g, device; tolerance = 1e-10)
    (; points, cells, boundary, K) = A = discretize(mesh, device)
    u, r = (DeviceArray(zeros(length(points)); device) for _ in 1:2)
    @ixviews begin
        u[boundary] .= g.(points[boundary])
        ixview(r, cells; reproducible = true) .+= load.(f, points[cells]) .- K .* u[cells]
        r[boundary] .= 0
    end
    enough = tolerance^2 * dot(r, r)
    step, squared = conjugate_gradients(A, u, r)
    for _ in 0:STEPS_PER_LOOK:length(u)
        foreach(_ -> step(), 1:STEPS_PER_LOOK)
        squared[] <= enough && return Array(u)
    end
    return error("conjugate gradients did not converge in $(length(u)) steps")
end
