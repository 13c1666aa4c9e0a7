# A whole step of examples/poisson, beside what a user would otherwise write. Prints JSON lines.
# The example has the same bits on every run. The GPU's peers add atomically and do not, so there
# their very statements are timed too, "in any order".
#
#   julia --project=bindings/julia perf/poisson.jl [cpu] [gpu]

include("../examples/poisson/mesh.jl")
include("../examples/poisson/solver.jl")
include("poisson/by_base.jl")
include("poisson/by_hand.jl")

const OURS, STEPS, WARM_UP_ROUNDS = "ixview", 5, 2
const VECTORISED = "against the vectorised form"

function problem_of(cells::Int, shuffled::Bool)
    mesh = Mesh(cells; shuffled)
    (; triangles, boundary), residual = mesh, rand(Xoshiro(1), length(mesh.x))
    residual[boundary] .= 0
    corners = ntuple(b -> triangles[b:b, :], 3)
    name = "CG step from Julia, $(length(residual)) nodes $(shuffled ? "shuffled" : "in rows")"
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

"Each one's median, once its first steps agree with a plain loop's. Every round has a new order."
function measure(problem, steppers::Dict{String,Any}, rounds::Int)::Dict{String,Float64}
    start, reference = sum(abs2, problem.residual), ByBase.stepper(ByBase.element_loop, problem)
    expected, _ = advance(reference, start)
    squared = Dict(name => first(advance(stepper, start)) for (name, stepper) in steppers)
    for (name, stepper) in steppers
        agrees = squared[name] ≈ expected && Array(stepper.u) ≈ reference.u
        agrees || error("benchmark failed: the result of $name is wrong")
    end
    names, rng = collect(keys(steppers)), Xoshiro(1)
    times = Dict(name => Float64[] for name in names)
    for round in (1 - WARM_UP_ROUNDS):rounds, name in shuffle!(rng, names)
        squared[name], time = advance(steppers[name], squared[name])
        round > 0 && push!(times[name], time)
    end
    return Dict(name => sort!(values)[rounds ÷ 2 + 1] for (name, values) in times)
end

function report(device, job::String, times, peers; goal::String, ours::String = OURS)
    figure(name) = round(times[name]; digits = 3)
    println(
        """{"device": "$(IxView.device_name(device))", "job": "$job", "bytes": 0, """,
        """"microseconds": $(figure(ours)), """,
        """"peers": {$(join(("\"$name\": $(figure(name))" for name in peers), ", "))}, """,
        """"goal": "$goal", "limit": 1}""",
    )
end

function compare_on_cpu()
    device, loop = IxView.cpu(), "@inbounds loop" => ByBase.element_loop
    vectorised = [
        "@views" => ByBase.views_made,
        "views kept" => ByBase.views_kept,
        "views kept, two statements" => ByBase.two_statements,
    ]
    for shuffled in (true, false)
        problem = problem_of(512, shuffled)
        steppers = Dict{String,Any}(OURS => our_stepper(problem, device))
        for (name, way) in [vectorised; loop]
            steppers[name] = ByBase.stepper(way, problem)
        end
        times, job = measure(problem, steppers, 9), problem.name
        report(device, "$job, $VECTORISED", times, first.(vectorised); goal = "speed")
        report(device, "$job, against a loop for the CPU alone", times, [loop.first]; goal = "none")
    end
end

function compare_on_gpu()
    device, kernels = IxView.gpu(), nothing
    checked, unchecked = "hand-written, checked views", "hand-written, unchecked"
    for (cells, shuffled) in ((256, true), (1024, true), (1024, false))
        problem = problem_of(cells, shuffled)
        steppers = Dict{String,Any}(OURS => our_stepper(problem, device))
        steppers["fused"] = our_stepper(problem, device, InAnyOrder)
        kernels = @something kernels ByHand.load_kernels()
        steppers[checked] = ByHand.stepper(kernels, problem, true)
        steppers[unchecked] = ByHand.stepper(kernels, problem, false)
        times = measure(problem, steppers, 41)
        for (ours, order) in (OURS => "ordered", "fused" => "in any order")
            name = "$(problem.name), $order"
            report(device, "$name, $VECTORISED", times, [checked]; goal = "speed", ours)
            report(device, "$name, against no checks", times, [unchecked]; goal = "none", ours)
        end
    end
end

ARGS ⊆ ["cpu", "gpu"] || error("usage: poisson.jl [cpu] [gpu]")
(isempty(ARGS) || "cpu" in ARGS) && compare_on_cpu()
if "gpu" in ARGS || isempty(ARGS) && IxView.gpu_count() > 0
    compare_on_gpu()
elseif isempty(ARGS)
    println(stderr, "Skipping the Poisson step's GPU rows: there is no GPU.")
end
