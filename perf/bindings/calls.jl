# Julia's calls against the same calls from C, in one process.

include("../harness/timing.jl")

using IxView
using IxView: Device, DeviceArray, Raw
using Libdl: dlopen, dlsym

const DATA_LENGTH, INDEX_COUNT, SMALL_COUNT, SMALL_CALLS = 10_000_000, 5_000_000, 20, 1000
const C = "ours, from C"

# Both languages touch the same memory through the same index array. C counts from 0, so its data
# starts one element earlier, in a margin that keeps Julia's first element aligned.
const MARGIN = 32

const FROM_C = dlsym(dlopen(ENV["PERF_FROM_C"]), :from_c_add_one)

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

function measure(contenders::Dict{String,Function}, job::Job)
    foreach(contender -> verify(contender, job), values(contenders))
    return Timing.measure(collect(keys(contenders)), 501) do name
        GC.@preserve job microseconds(contenders[name], job)
    end
end

function compare(table::String, device::Device)
    kept, remade = "view kept", "view made each time"
    contenders = Dict{String,Function}(C => from_c, remade => view_each_time, kept => view_kept)
    times = measure(contenders, Job(device, SMALL_COUNT, SMALL_COUNT, SMALL_CALLS))
    goal = times[C].median / (times[C].median + 1) # at most a microsecond longer
    for how in (kept, remade)
        Timing.report(table, "Small call from Julia, $how", times, how, C; goal)
    end

    times = measure(delete!(contenders, kept), Job(device, DATA_LENGTH, INDEX_COUNT, 1))
    Timing.report(table, "A range of 5e6 from Julia, $remade", times, remade, C; goal = 1 / 1.1)
end

Timing.run_tables(
    "gpu-julia" => table -> compare(table, IxView.gpu()),
    "cpu-julia" => table -> compare(table, IxView.cpu()),
)
