# Julia's calls against the same calls from C, in one process. Prints JSON lines for report.py.
#
#   IXVIEW_LIBRARY=build/libixview.so julia --project=bindings/julia perf/from_julia.jl

using IxView
using IxView: Device, DeviceArray, Raw, device_name
using Libdl: dlopen, dlsym
using Random: Xoshiro, randperm

const MAIN_LENGTH, MAIN_COUNT, SMALL_COUNT, SMALL_CALLS = 10_000_000, 5_000_000, 20, 1000
const WARM_UP_ROUNDS = 3

# Both languages touch the same memory through the same index array. C counts from 0, so its data
# starts one element earlier, in a margin that keeps Julia's first element aligned.
const MARGIN = 32

const YARDSTICK = joinpath(dirname(ENV["IXVIEW_LIBRARY"]), "perf", "libfrom_c.so")
const FROM_C = dlsym(dlopen(YARDSTICK), :from_c_add_one)

struct Job{A,I}
    device::Device
    storage::AbstractVector{Float64} # owns the memory of `data`
    data::A
    index::I
    calls::Int
end

"The CPU's job is on Julia's own arrays."
function Job(device::Device, length::Int, count::Int, calls::Int)
    if device == IxView.cpu()
        storage = zeros(MARGIN + length)
        data = unsafe_wrap(Array, pointer(storage, MARGIN + 1), length)
        return Job(device, storage, data, collect(1:count), calls)
    end
    storage = DeviceArray{Float64}(undef, MARGIN + length; device)
    data = view(storage, MARGIN .+ (1:length))
    return Job(device, storage, data, DeviceArray(collect(1:count); device), calls)
end

address(A::Array)::Ptr{Cvoid} = pointer(A)
address(A::IxView.IxArray)::Ptr{Cvoid} = Raw.ixv_array_data(A.node)

function from_c(job::Job)::Nothing
    GC.@preserve job @ccall $FROM_C(
        job.device.type::Int32,
        (address(job.data) - sizeof(Float64))::Ptr{Cvoid},
        (length(job.data) + 1)::Int64,
        address(job.index)::Ptr{Cvoid},
        length(job.index)::Int64,
        job.calls::Int32,
    )::Cvoid
end

function view_kept(job::Job)::Nothing
    v = ixview(job.data, job.index)
    for _ in 1:job.calls
        v .+= 1
    end
    return IxView.synchronize()
end

function view_each_time(job::Job)::Nothing
    for _ in 1:job.calls
        ixview(job.data, job.index) .+= 1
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
        time = GC.@preserve job microseconds(contenders[k], job)
        round > 0 && push!(times[k], time)
    end
    return [sort!(values)[rounds ÷ 2 + 1] for values in times]
end

function report(device::Device, job::String, ours::Float64, c::Float64; bytes = 0, goal, limit)
    println(
        """{"device": "$(device_name(device))", "job": "$job", "bytes": $bytes, """,
        """"microseconds": $(round(ours; digits = 3)), "peers": {"C": $(round(c; digits = 3))}, """,
        """"goal": "$goal", "limit": $limit}""",
    )
end

function compare(device::Device)
    small = Job(device, SMALL_COUNT, SMALL_COUNT, SMALL_CALLS)
    c, kept, remade = measure([from_c, view_kept, view_each_time], small, 201)
    for (name, ours) in ("view kept" => kept, "view made each time" => remade)
        report(device, "small calls from Julia, $name", ours, c; goal = "extra", limit = 1)
    end

    large = Job(device, MAIN_LENGTH, MAIN_COUNT, 1)
    c, ours = measure([from_c, view_each_time], large, device == IxView.cpu() ? 101 : 501)
    bytes = 3 * sizeof(Float64) * MAIN_COUNT # an index is read, and an element read and written
    report(device, "main job from Julia", ours, c; bytes, goal = "time", limit = 1.1)
end

compare(IxView.cpu())
if IxView.gpu_count() > 0
    compare(IxView.gpu())
else
    println(stderr, "Skipping Julia's GPU rows: there is no GPU.")
end
