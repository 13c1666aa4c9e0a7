# A whole step of examples/poisson, beside what a user would otherwise write.
# The example has the same bits on every run. The GPU's peers add atomically and do not, so there
# it is also timed "in any order".

get!(ENV, "IXVIEW_COMPILE", "always") # or the first rounds would time the interpreter

include("../../examples/StaticVectors.jl")
using .StaticVectors

include("../../examples/poisson/mesh.jl")
include("../../examples/poisson/solver.jl")
include("../harness/timing.jl")
include("poisson/by_base.jl")
include("poisson/by_hand.jl")

const OURS, STEPS, ROUNDS = "ixview", 5, 41

function problem_of(side::Int, shuffled::Bool)
    mesh = Mesh(side; shuffled)
    (; points, cells, boundary), residual = mesh, rand(Xoshiro(1), length(mesh.points))
    residual[boundary] .= 0
    K = [stiffness(map(node -> points[node], cell)) for cell in cells]
    name = "Step on $(side + 1)² nodes $(shuffled ? "shuffled" : "in rows")"
    return (; name, mesh, cells, boundary, K, residual)
end

function our_stepper((; mesh, residual), device; reproducible::Bool = true)
    u, r = DeviceArray(zero(residual); device), DeviceArray(residual; device)
    step, _ = conjugate_gradients(discretize(mesh, device), u, r; reproducible)
    return (; step, wait = IxView.synchronize, u)
end

"Take some steps, and give the microseconds for one."
function advance((; step, wait))::Float64
    start = time_ns()
    for _ in 1:STEPS
        step()
    end
    wait()
    return (time_ns() - start) / 1e3 / STEPS
end

"Each one's time, once its first steps agree with a plain loop's. A new stepper has taken one."
function measure(problem, steppers::Dict{String,Any})
    reference = ByBase.stepper(ByBase.element_loop, problem)
    advance(reference)
    for (name, stepper) in steppers
        advance(stepper)
        Array(stepper.u) ≈ reference.u || error("benchmark failed: the result of $name is wrong")
    end
    return Timing.measure(name -> advance(steppers[name]), collect(keys(steppers)), ROUNDS)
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
    for (side, shuffled) in ((256, true), (1024, true), (1024, false))
        problem = problem_of(side, shuffled)
        steppers = Dict{String,Any}(OURS => our_stepper(problem, device))
        steppers["atomic"] = our_stepper(problem, device; reproducible = false)
        kernels = @something kernels ByHand.load_kernels()
        steppers[checked] = ByHand.stepper(kernels, problem, true)
        steppers[unchecked] = ByHand.stepper(kernels, problem, false)
        times = measure(problem, steppers)
        for (ours, order) in (OURS => "reproducible", "atomic" => "in any order")
            name = "$(problem.name), $order"
            Timing.report(table, name, times, ours, checked; goal = 1)
            Timing.report(table, name, times, ours, unchecked)
        end
    end
end

Timing.run_tables("gpu-poisson" => compare_on_gpu, "cpu-poisson" => compare_on_cpu)
