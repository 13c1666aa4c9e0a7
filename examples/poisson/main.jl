# Solves a Poisson problem whose answer is known, on the CPU and on a GPU if there is one.
#
#   julia --project=bindings/julia examples/poisson/main.jl

include("../StaticVectors.jl")
using .StaticVectors

include("mesh.jl")
include("solver.jl")

exact((x, y)) = sin(π * x) * sin(π * y) + exp(x) * cos(y)
source((x, y)) = 2π^2 * sin(π * x) * sin(π * y)

rms(errors) = sqrt(sum(abs2, errors) / length(errors))

function check(device)
    println(IxView.device_name(device))
    errors = map([16, 32, 64, 128]) do n
        mesh = Mesh(n)
        u = solve(mesh, source, exact, device)
        isequal(u, solve(mesh, source, exact, device)) || error("two runs gave different bits")
        distance = rms(u .- exact.(mesh.points))
        println("  $(length(u)) nodes: error $(round(distance; sigdigits = 3)), same bits twice")
        return distance
    end
    # Linear elements are of second order: halving the cells divides the error by four.
    order = log2(first(errors) / last(errors)) / (length(errors) - 1)
    println("  order of convergence: ", round(order; digits = 2))
    1.8 < order < 2.2 || error("the order should be 2")
    return nothing
end

check(IxView.cpu())
if IxView.gpu_count() > 0 || get(ENV, "IXVIEW_TEST_GPU", "") == "1"
    check(IxView.gpu())
else
    println("Skipping the GPU: there is none.")
end
