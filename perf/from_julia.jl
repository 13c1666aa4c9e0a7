# Julia's calls against the same calls from C, in one process. Prints JSON lines for report.py.
#
#   IXVIEW_LIBRARY=build/libixview.so julia --project=bindings/julia perf/from_julia.jl

using IxView
using IxView: Device, DeviceArray, Raw
using Libdl: dlopen, dlsym
using Random: Xoshiro, randperm

const MAIN_LENGTH, MAIN_COUNT, SMALL_COUNT, SMALL_CALLS = 10_000_000, 5_000_000, 20, 1000
const WARM_UP_ROUNDS = 3

# Both languages touch the same memory through the same index array. C counts from 0, so its data
# starts one element earlier, in a margin that keeps Julia's first element aligned.
const MARGIN = 32

const YARDSTICK = joinpath(dirname(ENV["IXVIEW_LIBRARY"]), "perf", "libfrom_c.so")
const FROM_C = dlsym(dlopen(YARDSTICK), :from_c_add_one)

struct Job{A}
    data::A
    index::DeviceArray{Int64,1}
    calls::Int
end

function Job(device::Device, length::Int, count::Int, calls::Int)
    storage = DeviceArray{Float64}(undef, MARGIN + length, device)
    return Job(view(storage, MARGIN .+ (1:length)), DeviceArray(collect(1:count), device), calls)
end

function from_c(job::Job)::Nothing
    GC.@preserve job @ccall $FROM_C(
        IxView.device(job.data).type::Int32,
        (Raw.ixv_array_data(job.data.node) - sizeof(Float64))::Ptr{Cvoid},
        (length(job.data) + 1)::Int64,
        Raw.ixv_array_data(job.index.node)::Ptr{Cvoid},
        length(job.index)::Int64,
        job.calls::Int32,
    )::Cvoid
end

function view_kept(job::Job)::Nothing
    v = ixview(job.data, job.index)
    for _ in 1:job.calls
        v .+= 1.0
    end
    return IxView.synchronize()
end

function view_each_time(job::Job)::Nothing
    for _ in 1:job.calls
        ixview(job.data, job.index) .+= 1.0
    end
    return IxView.synchronize()
end

function verify(contender::Function, job::Job)::Nothing
    fill!(job.data, 0)
    contender(job)
    expected = [k <= length(job.index) ? job.calls : 0 for k in 1:length(job.data)]
    Array(job.data) == expected || error("benchmark failed: the result of $contender is wrong")
    return nothing
end

function microseconds(contender::F, job::Job)::Float64 where {F}
    start = time_ns()
    contender(job)
    return (time_ns() - start) / 1e3 / job.calls
end

"Each one's median for a call. Every round has a new order, so none always inherits a cache."
function measure(contenders::Vector{Function}, job::Job, rounds::Int)::Vector{Float64}
    foreach(contender -> verify(contender, job), contenders)
    times, rng = [Float64[] for _ in contenders], Xoshiro(1)
    for round in (1 - WARM_UP_ROUNDS):rounds, k in randperm(rng, length(contenders))
        time = microseconds(contenders[k], job)
        round > 0 && push!(times[k], time)
    end
    return [sort!(values)[rounds ÷ 2 + 1] for values in times]
end

function device_name(device::Device)::String
    name = Ref{Ptr{UInt8}}()
    IxView.check(Raw.ixv_device_name(device.type, device.id, name))
    return unsafe_string(name[])
end

function report(device::Device, job::String, ours::Float64, c::Float64; bytes = 0, goal, limit)
    println(
        """{"device": "$(device_name(device))", "job": "$job", "bytes": $bytes, """,
        """"microseconds": $(round(ours; digits = 3)), "peers": {"C": $(round(c; digits = 3))}, """,
        """"goal": "$goal", "limit": $limit}""",
    )
end

function main()
    has_gpu = IxView.gpu_count() > 0
    has_gpu || println(stderr, "There is no GPU, so Julia's rows are measured on the CPU.")
    device = has_gpu ? IxView.gpu() : IxView.cpu()

    small = Job(device, SMALL_COUNT, SMALL_COUNT, SMALL_CALLS)
    c, kept, remade = measure([from_c, view_kept, view_each_time], small, 51)
    report(device, "small calls from Julia, view kept", kept, c; goal = "extra", limit = 1)
    report(device, "small calls from Julia, view made each time", remade, c; goal = "none", limit = 0)

    large = Job(device, MAIN_LENGTH, MAIN_COUNT, 1)
    c, ours = measure([from_c, view_each_time], large, has_gpu ? 501 : 51)
    bytes = 3 * sizeof(Float64) * MAIN_COUNT # an index is read, and an element read and written
    report(device, "main job from Julia", ours, c; bytes, goal = "time", limit = 1.1)
end

main()
