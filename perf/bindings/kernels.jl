# Whole kernels with static vectors and plain functions: against Julia's own loops on one thread of
# the CPU, and against the same blocks from C on a GPU.

get!(ENV, "IXVIEW_COMPILE", "always") # or the first rounds would time the interpreter

using IxView
using IxView: Device, DeviceArray

include("../../examples/StaticVectors.jl")
using .StaticVectors

include("../harness/timing.jl")
include("kernels/problems.jl")
include("kernels/kernels.jl")
include("kernels/from_c.jl")
include("kernels/overheads.jl")

const OURS, C, LOOP = "ixview", "ours, from C", "`@inbounds` loop"
const TOLERANCE = 1e-10 # of an array's largest number: sums differ in their order
const ROUNDS = 31

"`loops` names the peers on the CPU. The others' `outputs` are checked against the first's."
function kernel(name::String, block, outputs, loop, other_loops::Pair...)
    return (; name, block, outputs, loops = Pair{String,Function}[LOOP => loop, other_loops...])
end

const FLUX = kernel("flux", flux_block, (:r,), flux_loop)
const ADVECTION = kernel("advection", advection_block, (:r,), advection_loop)
const PARTICLES = kernel("particles", particles_block, (:x, :charge), particles_loop)
const BY_PARTICLE = "$LOOP by particle" => pairs_loop_by_particle
const PAIRS = kernel("pairs", pairs_block, (:force,), pairs_loop, BY_PARTICLE)
const HEXAHEDRA = kernel("hexahedra", hexahedra_block, (:y,), hexahedra_loop)

const CASES = Any[
    (FLUX, "Euler flux, 4e6 faces, cells in order", () -> flux_problem(false)),
    (FLUX, "Euler flux, 4e6 faces, cells shuffled", () -> flux_problem(true)),
    (ADVECTION, "Upwind advection, 4e6 faces", advection_problem),
    (PAIRS, "Pair forces, 7e6 pairs", pairs_problem),
    (PARTICLES, "Move and deposit 1e7 particles, 64² cells", () -> particles_problem(64)),
    (PARTICLES, "Move and deposit 1e7 particles, 512² cells", () -> particles_problem(512)),
    (HEXAHEDRA, "Matrix-free product, 512,000 hexahedra", hexahedra_problem),
]

"Whether `name` has one of the texts that PERF_KERNEL lists, with commas between."
is_chosen(name::String) = any(occursin(name), split(get(ENV, "PERF_KERNEL", ""), ','))

function chosen_cases(others::String...)
    names = ["$(kernel.name) $title" for (kernel, title, _) in CASES]
    known = [names..., others...]
    any(is_chosen, known) || error("PERF_KERNEL matches none of: ", join(known, "; "))
    return CASES[map(is_chosen, names)]
end

function agrees(found::Vector, expected::Vector)::Bool
    a, b = reinterpret(Float64, found), reinterpret(Float64, expected)
    bound = TOLERANCE * maximum(abs, b)
    return all(k -> abs(a[k] - b[k]) <= bound, eachindex(a, b))
end

"""
A function that requires two steps of a contender on `placed` to give what two of the loop give.
It must be made before anything has run.
"""
function checker(@nospecialize(kernel), @nospecialize(host), @nospecialize(placed))
    copies() = Any[copy(host[output]) for output in kernel.outputs]
    initial = copies()
    foreach(_ -> kernel.loops[1].second(host), 1:2)
    expected = copies()
    return function (name::String, run)
        arrays = Any[placed[output] for output in kernel.outputs]
        foreach(copyto!, arrays, initial)
        IxView.synchronize()
        run(2)
        all(map(agrees, map(Array, arrays), expected)) || error("the result of $name is wrong")
    end
end

"Each contender takes a number of steps, and waits for them. A round is `batch` steps."
function measure(check, contenders::Dict{String,Function}, batch::Int)
    foreach(((name, run),) -> check(name, run), contenders)
    return Timing.measure(collect(keys(contenders)), ROUNDS) do name
        return 1e6 * @elapsed(contenders[name](batch)) / batch
    end
end

stepping(step) = steps -> (foreach(_ -> step(), 1:steps); IxView.synchronize())

function against_loops(table::String)
    IxView.set_threads(1)
    for (kernel, title, make) in chosen_cases("first", "small")
        problem = make()
        check = checker(kernel, problem, problem)
        contenders = Dict{String,Function}(OURS => stepping(kernel.block(problem)))
        for (name, loop) in kernel.loops
            contenders[name] = steps -> foreach(_ -> loop(problem), 1:steps)
            loop(problem)
            @allocated(loop(problem)) == 0 || error("the $name of $title allocates")
        end
        times = measure(check, contenders, 1)
        for (name, _) in kernel.loops
            Timing.report(table, "$title, 1 thread", times, OURS, name; goal = 0.9)
        end
    end
    is_chosen("first") && time_first_statements(table)
    is_chosen("small") && time_updates(table)
end

function against_c(table::String, device::Device)
    for (kernel, title, make) in chosen_cases()
        host = make()
        placed = map(x -> x isa Number ? x : DeviceArray(x; device), host)
        check = checker(kernel, host, placed)
        ours = stepping(kernel.block(placed))
        FromC.with_block(kernel.name, placed) do from_c
            times = measure(check, Dict{String,Function}(OURS => ours, C => from_c), 10)
            Timing.report(table, title, times, OURS, C; goal = 1 / 1.05)
        end
    end
end

Timing.run_tables(
    "gpu-julia-kernels" => table -> against_c(table, IxView.gpu()),
    "cpu-julia-kernels" => against_loops,
)
