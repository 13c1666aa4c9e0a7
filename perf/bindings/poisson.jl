# A whole step of examples/poisson, beside what a user would otherwise write.
# The example has the same bits on every run. The GPU's peers add atomically and do not, so there
# their very statements are timed too, "in any order".

include("../../examples/poisson/mesh.jl")
include("../../examples/poisson/solver.jl")
include("../harness/timing.jl")
include("poisson/by_base.jl")
include("poisson/by_hand.jl")

const OURS, STEPS, ROUNDS = "ixview", 5, 41

function problem_of(cells::Int, shuffled::Bool)
    mesh = Mesh(cells; shuffled)
    (; triangles, boundary), residual = mesh, rand(Xoshiro(1), length(mesh.x))
    residual[boundary] .= 0
    corners = ntuple(b -> triangles[b:b, :], 3)
    name = "Step on $(cells + 1)² nodes $(shuffled ? "shuffled" : "in rows")"
    return (; name, mesh, triangles, corners, boundary, K = last(elements(mesh)), residual)
end

struct InAnyOrder{L<:Laplacian}
    A::L
end

function multiply!(q, (; A)::InAnyOrder, p)
    (K1, K2, K3), (c1, c2, c3) = A.K, A.corners
    q .= 0
    @ixviews q[A.triangles] .+= K1 .* p[c1] .+ K2 .* p[c2] .+ K3 .* p[c3]
    @ixviews q[A.boundary] .= 0
    return q
end

function our_stepper((; mesh, K, residual), device, way = identity)
    A = way(Laplacian(mesh, K, device))
    u, r, p, q = (DeviceArray(x; device) for x in (zero(residual), residual, residual, residual))
    return (; step = squared -> step!(A, u, r, p, q, squared), wait = IxView.synchronize, u)
end

"Take some steps, and give the squared residual and the microseconds for one."
function advance((; step, wait), squared::Float64)
    start = time_ns()
    for _ in 1:STEPS
        squared = step(squared)
    end
    wait()
    return squared, (time_ns() - start) / 1e3 / STEPS
end

"Each one's time, once its first steps agree with a plain loop's."
function measure(problem, steppers::Dict{String,Any})
    start, reference = sum(abs2, problem.residual), ByBase.stepper(ByBase.element_loop, problem)
    expected, _ = advance(reference, start)
    squared = Dict(name => first(advance(stepper, start)) for (name, stepper) in steppers)
    for (name, stepper) in steppers
        agrees = squared[name] ≈ expected && Array(stepper.u) ≈ reference.u
        agrees || error("benchmark failed: the result of $name is wrong")
    end
    return Timing.measure(collect(keys(steppers)), ROUNDS) do name
        squared[name], time = advance(steppers[name], squared[name])
        return time
    end
end

"Julia's broadcasts and the loop have one thread, and so have we."
function compare_on_cpu(table::String)
    IxView.set_threads(1)
    ByBase.BLAS.set_num_threads(1)
    device, loop = IxView.cpu(), "`@inbounds` loop" => ByBase.element_loop
    vectorised = [
        "Julia's `@views`" => ByBase.views_made,
        "Julia's views, kept" => ByBase.views_kept,
        "Julia's views, kept, two statements" => ByBase.two_statements,
    ]
    for shuffled in (true, false)
        problem = problem_of(512, shuffled)
        steppers = Dict{String,Any}(OURS => our_stepper(problem, device))
        for (name, way) in [vectorised; loop]
            steppers[name] = ByBase.stepper(way, problem)
        end
        times, case = measure(problem, steppers), "$(problem.name), 1 thread"
        fastest = argmin(name -> times[name].median, first.(vectorised))
        Timing.report(table, case, times, OURS, fastest; goal = 1)
        Timing.report(table, case, times, OURS, loop.first)
    end
end

function compare_on_gpu(table::String)
    device, kernels = IxView.gpu(), nothing
    checked, unchecked = "hand-written, checked views", "hand-written, unchecked"
    for (cells, shuffled) in ((256, true), (1024, true), (1024, false))
        problem = problem_of(cells, shuffled)
        steppers = Dict{String,Any}(OURS => our_stepper(problem, device))
        steppers["fused"] = our_stepper(problem, device, InAnyOrder)
        kernels = @something kernels ByHand.load_kernels()
        steppers[checked] = ByHand.stepper(kernels, problem, true)
        steppers[unchecked] = ByHand.stepper(kernels, problem, false)
        times = measure(problem, steppers)
        for (ours, order) in (OURS => "ordered", "fused" => "in any order")
            name = "$(problem.name), $order"
            Timing.report(table, name, times, ours, checked; goal = 1)
            Timing.report(table, name, times, ours, unchecked)
        end
    end
end

Timing.run_tables("gpu-poisson" => compare_on_gpu, "cpu-poisson" => compare_on_cpu)
