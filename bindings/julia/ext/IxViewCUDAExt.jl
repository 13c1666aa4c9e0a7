"CUDA.jl's arrays, streams, pool and NVRTC. src/foreign.jl says what each method must do."
module IxViewCUDAExt

using CUDA: CUDA, CuArray, CuStream
using IxView: IxView

# CUDA itself until version 6, which moved the arrays to CUDACore.
const Implementation = parentmodule(CuArray)

IxView.in_place(A::CuArray) = IxView.wrap_foreign(A)
IxView.home(::CuArray) = CuArray
IxView.device(A::CuArray) = IxView.gpu(CUDA.deviceid(CUDA.device(A)))
IxView.task_stream(::CuArray) = CUDA.stream()
IxView.stream_handle(stream::CuStream) = Ptr{Cvoid}(stream.handle)

# `pointer` also hands the memory to the task's stream, which CUDA.jl then orders its frees by.
function IxView.claim(A::CuArray)::Ptr{Cvoid}
    CUDA.device(A) == CUDA.device() && return Ptr{Cvoid}(UInt(pointer(A)))
    owner, current = CUDA.deviceid(CUDA.device(A)), CUDA.deviceid(CUDA.device())
    throw(
        ArgumentError(
            "the CuArray is on GPU $owner, but this task uses GPU $current. " *
            "Call `CUDA.device!($owner)` first.",
        ),
    )
end

Base.BroadcastStyle(style::IxView.Style, ::Implementation.CuArrayStyle) = style

# CUDA.jl allocates from a pool of its own, which keeps what its arrays have freed.
trim_pool(target::IxView.Device) =
    CUDA.functional() && CUDA.device!(CUDA.reclaim, CUDA.CuDevice(target.id))

function __init__()
    push!(IxView.POOL_TRIMMERS, trim_pool)
    # Which of these has NVRTC depends on CUDA.jl's version. With no driver, neither does.
    for name in (:CUDA_Compiler, :CUDA_Runtime)
        isdefined(Implementation, name) || continue
        toolkit = getfield(Implementation, name)
        isdefined(toolkit, :libnvrtc) && IxView.offer_nvrtc(string(toolkit.libnvrtc)) && break
    end
end

end
