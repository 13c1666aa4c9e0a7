# The arrays, streams, pool and NVRTC of the module `CUDA`, which is CUDA.jl 5 or CUDACore.
# src/foreign.jl says what each method must do.

using .CUDA: Adapt, CuArray, CuStream
using IxView: IxView, Borrowed, Device, DeviceArray, IxArray

task_device()::Device = IxView.gpu(CUDA.deviceid(CUDA.device()))

# `CUDA.device(A)` asks the driver, while the task's context and device are at hand.
IxView.device(A::CuArray) =
    CUDA.context(A) === CUDA.context() ? task_device() : IxView.gpu(CUDA.deviceid(CUDA.device(A)))

IxView.in_place(A::CuArray) = IxView.wrap_foreign(A)
IxView.home(::CuArray) = CuArray
IxView.task_stream(::CuArray) = CUDA.stream()
IxView.stream_handle(stream::CuStream) = Ptr{Cvoid}(stream.handle)

# `pointer` also hands the memory to the task's stream, which CUDA.jl then orders its frees by.
function IxView.claim(A::CuArray)::Ptr{Cvoid}
    CUDA.context(A) === CUDA.context() || require_task_device(A, CUDA.deviceid(CUDA.device(A)))
    return Ptr{Cvoid}(UInt(pointer(A)))
end

function require_task_device(A::AbstractArray, owner::Integer)::Nothing
    current = task_device().id
    owner == current && return nothing
    throw(
        ArgumentError(
            "the $(nameof(typeof(A))) is on GPU $owner, but this task uses GPU $current. " *
            "Call `CUDA.device!($owner)` first.",
        ),
    )
end

# Arrays have locks from version 6.3 on. Without them, another task could take an array between
# `claim` and the launch, and would not wait for that launch.
if isdefined(CUDA, :with_managed)
    function IxView.holding(@nospecialize(f), ::CuArray, borrowed::Vector{Borrowed})
        memories = CUDA.Managed[]
        for (; array) in borrowed
            array isa CuArray && push!(memories, array.data[])
        end
        return CUDA.with_managed(f, memories)
    end
end

Base.BroadcastStyle(style::IxView.Style, ::CUDA.CuArrayStyle) = style

# The other constructors, `convert`, `cu` and `adapt` end here. CUDA.jl's goes through the host.
function CuArray{T,N,M}(A::IxArray{S,N}) where {T,N,M,S}
    result = CuArray{T,N,M}(undef, size(A))
    if IxView.device(A) == IxView.device(result) && T <: Union{S,IxView.Element}
        return IxView.initialize!(A isa DeviceArray ? result : IxView.cleared!(result), A)
    end
    return copyto!(result, convert(Array{T}, A))
end

function Adapt.adapt_storage(::CUDA.KernelAdaptor, A::DeviceArray{T,N}) where {T,N}
    if IxView.device(A) == IxView.cpu()
        throw(ArgumentError("a kernel cannot use a DeviceArray on the CPU. Pass `CuArray(A)`."))
    end
    require_task_device(A, IxView.device(A).id)
    address = reinterpret(Core.LLVMPtr{T,CUDA.AS.Global}, IxView.lend(A))
    return CUDA.CuDeviceArray{T,N,CUDA.AS.Global}(address, size(A))
end

Adapt.adapt_storage(::CUDA.KernelAdaptor, ::IxArray) = throw(
    ArgumentError(
        "a view holds no elements, so a kernel of CUDA.jl cannot use it. " *
        "Pass its parent and indices, or the copy that `CuArray(v)` makes.",
    ),
)

include("together.jl")

stream_on(id::Integer) = id == task_device().id ? CUDA.stream() : nothing

# CUDA.jl allocates from a pool of its own, which keeps what its arrays have freed.
trim_pool(target::Device) = CUDA.device!(CUDA.reclaim, CUDA.CuDevice(target.id))

function __init__()
    CUDA.functional() || return
    IxView.STREAM_SOURCE[] = stream_on
    push!(IxView.POOL_TRIMMERS, trim_pool)
    # Which of these has NVRTC depends on CUDA.jl's version, and a local toolkit may show none.
    for toolkit in (:CUDA_Compiler, :CUDA_Compiler_jll, :CUDA_Runtime)
        for name in (:libnvrtc_path, :libnvrtc)
            path = lookup(lookup(CUDA, toolkit), name)
            path isa String && IxView.offer_nvrtc(path) && return
        end
    end
end

lookup(owner, name::Symbol) =
    owner isa Module && isdefined(owner, name) ? getfield(owner, name) : nothing
