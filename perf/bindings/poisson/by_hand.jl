"The step by the kernels of kernels.cu, through the driver and NVRTC."
module ByHand

using Libdl: dllist, dlopen, dlsym

const STAND_IN = joinpath(@__DIR__, "../../../bindings/julia/test/stand_in/CUDACore/src")
include(joinpath(STAND_IN, "driver.jl"))
include(joinpath(STAND_IN, "arrays.jl"))

const THREADS = 256
const DOT_BLOCKS = 1024 # about one wave of an H100
const COMPUTE_MAJOR, COMPUTE_MINOR = 75, 76
const KERNELS = (:check, :clear, :clear_at, :multiply, :add_scaled, :dot)

function attribute(code::Int)::Int
    value = Ref{Cint}()
    call(:cuDeviceGetAttribute, value, code, 0)
    return value[]
end

"The kernels' machine code, from the NVRTC library at `path`."
function compiled(path::String, architecture::Int)::Vector{UInt8}
    nvrtc, source = dlopen(path), read(joinpath(@__DIR__, "kernels.cu"), String)
    program, size, options = Ref(C_NULL), Ref{Csize_t}(), ["-arch=sm_$architecture"]
    create, compile, measure, fetch, destroy = (
        dlsym(nvrtc, "nvrtc$name") for
        name in ("CreateProgram", "CompileProgram", "GetCUBINSize", "GetCUBIN", "DestroyProgram")
    )
    status = @ccall $create(
        program::Ptr{Cvoid},
        source::Cstring,
        "kernels.cu"::Cstring,
        0::Cint,
        C_NULL::Ptr{Cvoid},
        C_NULL::Ptr{Cvoid},
    )::Cint
    succeed(status)
    succeed(@ccall $compile(program[]::Ptr{Cvoid}, 1::Cint, options::Ptr{Cstring})::Cint)
    succeed(@ccall $measure(program[]::Ptr{Cvoid}, size::Ptr{Csize_t})::Cint)
    cubin = Vector{UInt8}(undef, size[])
    succeed(@ccall $fetch(program[]::Ptr{Cvoid}, cubin::Ptr{UInt8})::Cint)
    succeed(@ccall $destroy(program::Ptr{Cvoid})::Cint)
    return cubin
end

"Each kernel by name. IxView must have compiled one of its own, so that NVRTC is loaded."
function load_kernels()
    paths = filter(contains(r"/libnvrtc\.so"), dllist())
    path = isempty(paths) ? get(ENV, "IXVIEW_NVRTC", "libnvrtc.so") : first(paths)
    loaded, kernel = Ref(C_NULL), Ref(C_NULL)
    architecture = 10 * attribute(COMPUTE_MAJOR) + attribute(COMPUTE_MINOR)
    call(:cuModuleLoadData, loaded, compiled(path, architecture))
    functions = map(KERNELS) do name
        call(:cuModuleGetFunction, kernel, loaded[], Vector{UInt8}("$name\0"))
        return kernel[]
    end
    return NamedTuple{KERNELS}(functions)
end

word(A::CuArray)::UInt = UInt(A.address)
word(x::Union{Int,Float64,Ptr})::UInt = x isa Ptr ? UInt(x) : reinterpret(UInt, x)

"A stream, and what its launches and reads need."
struct Launcher
    stream::CuStream
    words::Vector{UInt}
    parameters::Vector{Ptr{UInt}}
    pinned::Ptr{Float64}
end

function Launcher()
    words, pinned = zeros(UInt, 16), Ref(C_NULL)
    call(:cuMemAllocHost_v2, pinned, sizeof(Float64))
    return Launcher(stream(), words, [pointer(words, k) for k in eachindex(words)], pinned[])
end

function launch(on::Launcher, kernel, count::Int, rest::Vararg{Any,N}; limit = count) where {N}
    copyto!(on.words, map(word, (count, rest...)))
    grid, block = (min(limit, cld(count, THREADS)), 1, 1), (THREADS, 1, 1)
    others = (0, on.stream.handle, on.parameters, C_NULL)
    GC.@preserve on succeed(driver(Val(:cuLaunchKernel), kernel, grid..., block..., others...))
end

function read_back(on::Launcher, from::Ptr)::Float64
    succeed(driver(Val(:cuMemcpyDtoHAsync_v2), on.pinned, from, sizeof(Float64), on.stream.handle))
    succeed(driver(Val(:cuStreamSynchronize), on.stream.handle))
    return unsafe_load(on.pinned)
end

"A step that has run once, its wait and its `u`. If `checked`, making each view waits for a check."
function stepper(kernels, (; cells, boundary, K, residual), checked::Bool)
    on, nodes, squared = Launcher(), length(residual), Ref(sum(abs2, residual))
    T, B, k = CuArray(stack(cells)), CuArray(boundary), CuArray(stack(K))
    u, r, p, q = map(CuArray, (zero(residual), residual, residual, residual))
    bad, totals, turn = CuArray([0.0]), CuArray([0.0, 0.0]), Ref(0)
    function check(index)
        checked || return
        launch(on, kernels.check, length(index), index, nodes, bad)
        read_back(on, bad.address) == 0 || error("an index is out of bounds")
    end
    function dot(a, b)
        total, next = totals.address + 8 * turn[], totals.address + 8 * (1 - turn[])
        turn[] = 1 - turn[]
        launch(on, kernels.dot, nodes, a, b, total, next; limit = DOT_BLOCKS)
        return read_back(on, total)
    end
    function step()
        launch(on, kernels.clear, nodes, q)
        check(T)
        launch(on, kernels.multiply, length(T), q, T, p, k)
        check(B)
        launch(on, kernels.clear_at, length(B), q, B)
        α = squared[] / dot(p, q)
        launch(on, kernels.add_scaled, nodes, u, u, α, p)
        launch(on, kernels.add_scaled, nodes, r, r, -α, q)
        next = dot(r, r)
        launch(on, kernels.add_scaled, nodes, p, r, next / squared[], p)
        squared[] = next
    end
    step()
    return (; step, wait = () -> synchronize(on.stream), u)
end

end
