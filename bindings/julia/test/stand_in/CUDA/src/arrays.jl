struct Host end
struct OnDevice end

"Like CUDA.jl's pointer, it converts to an integer but not to a `Ptr`."
struct CuPtr
    address::UInt
end

Base.UInt(p::CuPtr) = p.address

mutable struct CuArray{T,N,M} <: DenseArray{T,N}
    const address::Ptr{Cvoid}
    const size::Dims{N}
    const device::CuDevice
    owner::CuStream # the stream that used it last
    freed::Bool
end

function CuArray{T}(::UndefInitializer, size::Dims{N}) where {T,N}
    bytes, out = max(1, prod(size) * sizeof(T)), Ref(C_NULL)
    functional() ? call(:cuMemAlloc_v2, out, bytes) : (out[] = Libc.malloc(bytes))
    M = functional() ? OnDevice : Host
    return finalizer(unsafe_free!, CuArray{T,N,M}(out[], size, device(), stream(), false))
end

CuArray(A::Array{T}) where {T} = copyto!(CuArray{T}(undef, size(A)), A)

function unsafe_free!(A::CuArray)
    A.freed && return
    A.freed = true
    functional() || return Libc.free(A.address)
    call(:cuCtxSynchronize)
    call(:cuMemFree_v2, A.address)
end

"Asking for the address hands the memory to this task's stream, once the last one is done with it."
function Base.pointer(A::CuArray)
    A.freed && throw(ArgumentError("the memory has been freed"))
    A.owner === stream() || synchronize(A.owner)
    A.owner = stream()
    return CuPtr(UInt(A.address))
end

address(A::CuArray) = Ptr{Cvoid}(UInt(pointer(A)))
address(A::Array) = Ptr{Cvoid}(pointer(A))

"Between two `CuArray`s this does not wait."
function transfer!(to::DenseArray{T}, from::DenseArray{T}) where {T}
    bytes = length(from) * sizeof(T)
    GC.@preserve to from begin
        functional() || unsafe_copyto!(Ptr{UInt8}(address(to)), Ptr{UInt8}(address(from)), bytes)
        call(:cuMemcpyAsync, address(to), address(from), bytes, stream().handle)
        (to isa Array || from isa Array) && synchronize()
    end
    return to
end

Base.copyto!(to::CuArray{T}, from::Union{Array{T},CuArray{T}}) where {T} = transfer!(to, from)
Base.Array(A::CuArray{T}) where {T} = transfer!(Array{T}(undef, size(A)), A)
Base.fill!(A::CuArray{T}, value) where {T} = copyto!(A, fill(convert(T, value), size(A)))
Base.size(A::CuArray) = A.size
Base.getindex(::CuArray, ::Int...) = error("scalar indexing of a CuArray")
Base.show(io::IO, A::CuArray) = summary(io, A)
device(A::CuArray) = A.device

struct CuArrayStyle{N,M} <: Broadcast.AbstractArrayStyle{N} end

CuArrayStyle{K,M}(::Val{N}) where {K,M,N} = CuArrayStyle{N,M}()
Broadcast.BroadcastStyle(::Type{CuArray{T,N,M}}) where {T,N,M} = CuArrayStyle{N,M}()
Broadcast.BroadcastStyle(::Type{<:SubArray{T,N,<:CuArray{T,<:Any,M}}}) where {T,N,M} =
    CuArrayStyle{N,M}()
