# A blast in a wind, by finite volumes, on the CPU and on a GPU if there is one.
#
#   julia --project=bindings/julia examples/finite_volumes/main.jl

using IxView
using IxView: @fused, DeviceArray, lazy
using LinearAlgebra: dot, norm

include("../StaticVectors.jl")
using .StaticVectors

include("euler.jl")
include("mesh.jl")

const SIDE, STEPS = 48, 100
const DT = 0.04 / SIDE
const ROUNDING = 1e-12

"Take a step of `u`, and return a block that takes another. `r` is each cell's net inflow."
function stepper(u, r, left, right, normal, area)
    return @fused begin
        fill!(r, zero(State))
        f = lazy.(riemann.(u[left], u[right], normal))
        r[left] .-= f
        r[right] .+= f
        u .+= DT .* r ./ area
    end
end

function inflows_by_loop(u, (; left, right, normal)::Mesh, faces)
    r = zeros(State, length(u))
    for face in faces
        f = riemann(u[left[face]], u[right[face]], normal[face])
        r[left[face]] -= f
        r[right[face]] += f
    end
    return r
end

step_by_loop!(u, mesh::Mesh) =
    u .+= DT .* inflows_by_loop(u, mesh, eachindex(mesh.left)) ./ mesh.area

"The wind is faster than sound outside the blast, so the flux takes all of its branches."
blast(point) = state(1.0, SVector(1.5, -1.5), norm(point - SVector(0.5, 0.5)) < 0.2 ? 5.0 : 1.0)

totals(u, mesh::Mesh) = sum(cell -> mesh.area[cell] * u[cell], eachindex(u))

function require_small(what::String, difference::Float64)
    println("  $what: ", round(difference; sigdigits = 2))
    difference < ROUNDING || error("that should be less than $ROUNDING")
end

function fault_of(step)
    try
        step()
        IxView.synchronize()
    catch fault
        fault isa IxView.BoundsError && return fault
        rethrow()
    end
    return error("a bad index went unnoticed")
end

function check(device)
    println(IxView.device_name(device))
    mesh = Mesh(SIDE)
    expected = map(blast, mesh.centre)
    initial = totals(expected, mesh)
    u, r, left, right, normal, area = map(
        A -> DeviceArray(A; device),
        (expected, expected, mesh.left, mesh.right, mesh.normal, mesh.area),
    )
    drift() = norm(totals(Array(u), mesh) - initial) / norm(initial)
    distance(A, B) = maximum(norm, Array(A) - B)

    step = stepper(u, r, left, right, normal, area)
    foreach(_ -> step(), 2:STEPS)
    foreach(_ -> step_by_loop!(expected, mesh), 1:STEPS)
    println("  $(length(u)) cells, $STEPS steps of $(step.kernels) kernels")
    require_small("change of mass, momentum and energy", drift())
    require_small("distance from a plain loop", distance(u, expected))

    # The bad face is skipped on both of its sides, and the kernel that would change `u` is dropped.
    face, nowhere = 7, length(u) + 1
    right[face] = nowhere
    fault = fault_of(step)
    println("  with a bad face: ", replace(sprint(showerror, fault), "\n" => "\n  "))
    (fault.index, fault.position) == (nowhere, face) || error("the fault should name face $face")
    others = inflows_by_loop(expected, mesh, filter(!=(face), eachindex(mesh.left)))
    require_small("distance of the inflows from those of the other faces", distance(r, others))
    require_small("sum of the inflows", norm(sum(Array(r))))
    require_small("change of mass, momentum and energy", drift())

    right[face] = mesh.right[face]
    step()
    step_by_loop!(expected, mesh)
    require_small("distance from the loop after mending the face", distance(u, expected))
    return nothing
end

check(IxView.cpu())
if IxView.gpu_count() > 0 || get(ENV, "IXVIEW_TEST_GPU", "") == "1"
    check(IxView.gpu())
else
    println("Skipping the GPU: there is none.")
end
