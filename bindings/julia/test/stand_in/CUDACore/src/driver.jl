using Libdl: dlopen

const CONTEXT = Ref(C_NULL)
const STREAM_DEFAULT, STREAM_NON_BLOCKING, ERROR_NOT_READY = 0, 1, 600

has_gpu() = CONTEXT[] != C_NULL
succeed(status) = status == 0 || error("a CUDA call failed with $status")

function __init__()
    dlopen("libcuda.so.1"; throw_error = false) === nothing && return
    (@ccall "libcuda.so.1".cuInit(0::Cuint)::Cint) == 0 || return
    succeed(@ccall "libcuda.so.1".cuDevicePrimaryCtxRetain(CONTEXT::Ptr{Ptr{Cvoid}}, 0::Cint)::Cint)
end

"Call the driver in the primary context. Every argument is a word, or a reference to one."
@generated function driver(::Val{name}, arguments...) where {name}
    types = [T <: Integer ? Csize_t : Ptr{Cvoid} for T in arguments]
    values = [:(arguments[$k]) for k in eachindex(arguments)]
    return quote
        succeed(@ccall "libcuda.so.1".cuCtxSetCurrent(CONTEXT[]::Ptr{Cvoid})::Cint)
        ccall(($(QuoteNode(name)), "libcuda.so.1"), Cint, ($(types...),), $(values...))
    end
end

"Without a GPU there is no stream to do anything on."
call(name::Symbol, arguments...) = has_gpu() && succeed(driver(Val(name), arguments...))

struct CuDevice
    id::Int
end

deviceid(device::CuDevice) = device.id
device() = get(task_local_storage(), :stand_in_device, CuDevice(0))::CuDevice
device!(f::Function, device::CuDevice) = task_local_storage(f, :stand_in_device, device)

struct CuContext
    device::CuDevice
end

context() = CuContext(device())
device(context::CuContext) = (DEVICE_QUERIES[] += 1; context.device) # CUDA.jl asks the driver

struct OpaqueStream end

"Unless it is non-blocking, it and the default stream wait for each other."
mutable struct CuStream
    handle::Ptr{OpaqueStream}
    valid::Bool

    function CuStream(; flags = STREAM_DEFAULT)
        out = Ref(C_NULL)
        call(:cuStreamCreate, out, flags)
        return finalizer(new(out[], true)) do self
            self.valid = false
            call(:cuStreamDestroy_v2, self.handle)
        end
    end
end

stream() = get!(CuStream, task_local_storage(), :stand_in_stream)::CuStream
stream!(f::Function, chosen::CuStream) = task_local_storage(f, :stand_in_stream, chosen)
synchronize(s::CuStream = stream()) = call(:cuStreamSynchronize, s.handle)

"There is no pool, so it only counts its calls."
reclaim() = RECLAIMS[] += 1

# For the tests alone.
const RECLAIMS, DEVICE_QUERIES = Ref(0), Ref(0)
is_busy(s::CuStream) = driver(Val(:cuStreamQuery), s.handle) == ERROR_NOT_READY
stall(handle::Ptr, seconds::Real) =
    call(:cuLaunchHostFunc, handle, cglobal(:usleep), round(Int, 1e6 * seconds))
