# The CUDA.jl extension, through the stand-in in stand_in/. With a GPU, its arrays and streams are
# the driver's. With none, the same code runs on host memory, and the tests of order are skipped.

const STAND_IN = joinpath(@__DIR__, "stand_in")
pushfirst!(LOAD_PATH, STAND_IN)
using CUDACore: CUDACore, Adapt
const EXTENSION = Base.get_extension(IxView, :IxViewCUDACoreExt) # before CUDA is loaded
using CUDA: CUDA, CuArray, CuStream

IxView.device(::CuArray{T,N,CUDACore.Host}) where {T,N} = IxView.cpu()

"The path of a library that says it is this version of NVRTC, and can do nothing else."
function fake_nvrtc(major)
    path = joinpath(mktempdir(), "libnvrtc.so")
    source = "int nvrtcVersion(int *major, int *minor) { *major = $major; return *minor = 0; }"
    run(pipeline(`cc -shared -fPIC -x c - -o $path`; stdin = IOBuffer(source)))
    return path
end

function test_extension()
    @test EXTENSION isa Module
    @test isempty(detect_ambiguities(IxView, EXTENSION))
    device = IxView.device(CuArray([1]))
    @test device == (IxView.gpu_count() > 0 ? IxView.gpu() : IxView.cpu())

    @testset "a CuArray is a parent, an index, a source and a destination" begin
        x, w, y = CuArray([1.0, 2.0, 3.0]), CuArray([10.0, 20.0, 30.0]), CuArray(zeros(3))
        i = CuArray(Int32[3, 1, 3])
        ixview(x, i) .+= 1
        ixview(x, [2]) .*= 2
        @test holds(x, [2.0, 4.0, 5.0])
        ixview(x, i) .+= 2 .* w
        @test holds(x, [42.0, 4.0, 85.0])
        y .= ixview(x, i) .- w
        @test holds(y, [75.0, 22.0, 55.0])
        @ixviews y[4 .- i] .-= 5
        @test holds(y, [65.0, 22.0, 50.0])
        @test holds(copyto!(y, ixview(x, 3:-1:1)), [85.0, 4.0, 42.0])
        @test ixview(x, i)[2] == 42.0
    end

    @testset "matrices, their wrappers and CartesianIndex arrays are used in place" begin
        M, cells = CuArray([1 2; 3 4]), CuArray([CartesianIndex(1, 2)])
        v = ixview(M, cells)
        copyto!(cells, [CartesianIndex(2, 1)])
        v .+= 10
        ixview(view(M, 1, :), [2, 2]) .+= 100
        ixview(transpose(M), 1, 1:1) .= 0
        @test holds(M, [0 202; 13 4])
    end

    @testset "a result is a CuArray, with zero where it was skipped" begin
        x = CuArray([1.0, 2.0])
        results = (copy(ixview(x, [2, 7]; mode = :skip)), ixview(x, [2, 1]) .* x)
        @test all(result -> result isa CuArray, results)
        @test holds(results[1], [2.0, 0.0]) && holds(results[2], [2.0, 2.0])
        @test holds(DeviceArray(x; device), [1.0, 2.0])
    end

    @testset "a result is not dropped after a fault, and a write is" begin
        x, y = CuArray([1.0, 2.0]), CuArray([5.0, 5.0])
        v = ixview(x, [2, 1])
        after_fault(work) = fault_of(() -> (leave_fault(device, 9, CUDA.stream()); work()))
        @test all(f -> after_fault(() -> f(v)).dropped == 0, (copy, -, Base.copymutable))
        @test after_fault(() -> y .= v).dropped == 1
        @test holds(y, [5.0, 5.0])
    end

    @testset "an index prepared on one stream serves another, and outlives its CuArray" begin
        x, i = CuArray(zeros(3)), CuArray([3, 1, 3])
        p = CUDA.stream!(() -> prepare(i, 3), CuStream())
        CUDACore.unsafe_free!(i)
        @test IxView.device(p) == device
        ixview(x, p, ordered = true) .+= CuArray([1.0, 2.0, 4.0])
        ixview(x, prepare([2, 2], 3; device)) .+= 1
        @test holds(x, [2.0, 2.0, 5.0])
        gathered = copy(ixview(x, p))
        @test gathered isa CuArray && holds(gathered, [5.0, 2.0, 5.0])
    end

    @testset "a fault is read from whichever stream had it" begin
        x = CuArray(zeros(2))
        fault = fault_of(() -> CUDA.stream!(() -> ixview(x, [2, 3]) .+= 1, CuStream()))
        @test (fault.index, fault.position) == (3, 2)
        @test holds(x, [0.0, 1.0])
    end

    @testset "each use hands the memory to the task's stream" begin
        x, i = CuArray(zeros(2)), CuArray([2, 2])
        v = ixview(x, i)
        v .+= 1
        other = fetch(Threads.@spawn (v .+= 1; CUDA.stream()))
        @test x.data[].stream === i.data[].stream === other !== CUDA.stream()
        @test holds(x, [0.0, 4.0])
    end

    @testset "a stream lives as long as its queue, and a task's queues are bounded" begin
        x, streams = CuArray(zeros(1)), WeakRef[]
        for _ in 1:(IxView.MAX_TASK_QUEUES + 8)
            CUDA.stream!(CuStream()) do
                push!(streams, WeakRef(CUDA.stream()))
                ixview(x, [1]) .+= 1
            end
        end
        GC.gc()
        GC.gc()
        @test all(queue -> queue.stream === nothing || queue.stream.valid, IxView.task_queues())
        @test count(stream -> stream.value === nothing, streams) >= 4
        @test holds(x, [Float64(length(streams))])
    end

    @testset "freed memory and another GPU's are refused" begin
        x = CuArray([1.0])
        v = ixview(x, [1])
        CUDA.device!(CUDACore.CuDevice(1)) do
            @test_throws "on GPU 0, but this task uses GPU 1" v .+= 1
        end
        CUDACore.unsafe_free!(x)
        @test_throws "freed" v .+= 1
    end

    @testset "a statement does not ask the driver for an array's device" begin
        x, i, queries = CuArray(zeros(2)), CuArray([2, 2]), CUDACore.DEVICE_QUERIES[]
        ixview(x, i) .+= 1
        x .= ixview(x, 2:-1:1)
        @test invoke(IxView.device, Tuple{CuArray}, x) == IxView.gpu(0)
        @test CUDACore.DEVICE_QUERIES[] == queries
        @test CUDA.device!(CUDACore.CuDevice(1)) do
            invoke(IxView.device, Tuple{CuArray}, x) == IxView.gpu(0)
        end
    end

    @testset "every array is locked until the work is queued, and not after an error" begin
        x, i, y = CuArray(zeros(2)), CuArray([2, 2]), CuArray(zeros(2))
        locked() = [islocked(A.data[].lock) for A in (x, i, y)]
        during(call) = IxView.enqueue(call, device, "", IxView.describe(y), ixview(x, i).node)
        during(_ -> (@test all(locked()); C_NULL))
        @test_throws "stop" during(_ -> error("stop"))
        @test !any(locked())
    end

    @testset "garbage is collected between two attempts, while nothing is locked" begin
        full, x = Ref(true), CuArray([1.0])
        IxView.enqueue(device, "", IxView.describe(x)) do _
            Compiled.at_next_collection(() -> full[] = false)
            attempt(() -> full[])
        end
        @test !full[]
    end

    @testset "lists of the library's memories merge into one order, with no repeats" begin
        residents, rng = [IxView.Resident(IxView.cpu()) for _ in 1:6], Xoshiro(1)
        joined(parts) = mapfoldl(part -> [part], IxView.merged, parts; init = IxView.NO_RESIDENTS)
        for _ in 1:20
            a, b = rand(rng, residents, 3), rand(rng, residents, 4)
            expected = sort(union(a, b); by = pointer_from_objref)
            @test IxView.merged(joined(a), joined(b)) == expected
        end
    end

    @testset "a view becomes a CuArray, with zero where it was skipped" begin
        x = CuArray([1.0, 2.0])
        adapted(A) = Adapt.adapt(CuArray, A)
        for A in (x, DeviceArray(x; device), Array(x)), make in (CuArray, adapted)
            result = make(ixview(A, [2 7; 1 1]; mode = :skip))
            @test result isa CuArray && holds(result, [2.0 0.0; 1.0 1.0])
        end
        @test holds(CuArray{Float32}(ixview(x, [2, 1])), Float32[2, 1])
        @test holds(CuArray{Int128}(ixview(x, [2, 1])), Int128[2, 1])
        @test holds(CuArray(ixview(x, [false, true])), [2.0])
        @test holds(CuArray(ixview(x, Int[])), Float64[])
        @test holds(CuArray(DeviceArray(x; device)), [1.0, 2.0])
        @test Adapt.adapt(Array, ixview(x, [2, 1]))::Array == [2.0, 1.0]
    end

    @testset "a view and a CuArray have a dot product, in both orders" begin
        z, v = CuArray([im, 2.0]), ixview(CuArray([1.0, 2.0, 3.0]), [3, 1])
        @test (dot(z, v), dot(v, z)) == (dot([im, 2.0], [3.0, 1.0]), dot([3.0, 1.0], [im, 2.0]))
        @test dot(view(CuArray([1.0, 2.0, 3.0]), 1:2:3), v) == 6.0
    end

    @testset "Base's functions take a view and a CuArray together" begin
        A, y = [1.0 2.0; 3.0 4.0], [10.0, 20.0]
        M, v, x = ixview(CuArray(A), :, :), ixview(CuArray(A), [4, 1]), CuArray(y)
        @test holds(sum!(CuArray(zeros(1, 2)), M), sum(A; dims = 1))
        @test holds(map(-, x, v)::CuArray, y - A[[4, 1]])
        @test holds(map!(-, CuArray(y), x, v), y - A[[4, 1]])
        @test mapreduce(*, +, v, x) == dot(A[[4, 1]], y)
        @test holds(M * x, A * y)
        @test holds(IxView.LinearAlgebra.mul!(x, CuArray(A), v), A * A[[4, 1]])
    end

    @testset "a kernel of CUDA.jl takes no view, and nothing on the CPU" begin
        @test_throws "CuArray(v)" CUDACore.cudaconvert(ixview(CuArray([1]), [1]))
        @test_throws "on the CPU" CUDACore.cudaconvert(DeviceArray([1]; device = IxView.cpu()))
    end

    @testset "an NVRTC is passed over if it is too old, missing, or not the user's choice" begin
        old, new = fake_nvrtc(11), fake_nvrtc(12)
        @test !withenv(() -> IxView.offer_nvrtc(new), "IXVIEW_NVRTC" => "/mine.so")
        code = """
            pushfirst!(LOAD_PATH, $(repr(joinpath(STAND_IN, "version_5"))))
            print(any(IxView.offer_nvrtc, ["", "/missing.so", "libc.so.6", $(repr(old))]), " ")
            IxView.set_nvrtc("/mine.so")
            print(IxView.offer_nvrtc($(repr(new))), " ")
            IxView.set_nvrtc(nothing)
            print(IxView.offer_nvrtc($(repr(new))), " ")
            using CUDA: CuArray
            print(IxView.home(CuArray([1])) === CuArray, " ", IxView.STREAM_SOURCE[] !== nothing)
            """
        status, output = in_new_process(code, "IXVIEW_NVRTC" => nothing)
        @test status == 0
        @test startswith(output, "false false true ")
        @test endswith(output, "true true") # the extension for CUDA.jl 5 has loaded
    end
end

non_blocking() = CuStream(; flags = CUDACore.STREAM_NON_BLOCKING)

"""
Whether work finishes on one stream while another is held up. `prepare_work()` makes arrays, and
gives a function of them that waits for its results only if it is told to.
"""
function overlaps(prepare_work)
    # Streams share a few channels of the hardware, so one pair may be in line by chance.
    return any(1:3) do _
        held, free = CuStream(), CuStream()
        a, b = (CUDA.stream!(prepare_work, stream) for stream in (held, free))
        CUDA.stream!(() -> a(false), held)
        CUDA.stream!(() -> b(true), free) # loading a kernel waits for the device
        GC.gc()
        GC.enable(false) # and so does freeing a stand-in's memory
        CUDACore.stall(held.handle, 0.5)
        CUDA.stream!(() -> a(false), held)
        CUDA.stream!(() -> b(true), free)
        GC.enable(true)
        busy = CUDACore.is_busy(held)
        IxView.synchronize()
        return busy
    end
end

function test_streams()
    @testset "work is on the task's stream, and the host does not wait" begin
        x, i, later = CuArray(zeros(3)), CuArray([1, 3, 3]), CuArray([10.0, 20.0, 30.0])
        for pause in (0.0, 0.5) # the first round compiles
            GC.gc() # freeing a stand-in's memory waits for the device
            CUDACore.stall(CUDA.stream().handle, pause)
            copyto!(x, later)
            ixview(x, i) .+= 1
            @test CUDACore.is_busy(CUDA.stream()) || pause == 0
            @test holds(x, [11.0, 20.0, 32.0])
        end
    end

    @testset "a DeviceArray keeps its order between each $make" for make in (CuStream, non_blocking)
        x, D, first, second = CuArray(zeros(2)), DeviceArray(zeros(2)), make(), make()
        for (value, pause) in (1.0 => 0.0, 2.0 => 0.1)
            CUDACore.stall(first.handle, pause)
            CUDA.stream!(() -> fill!(D, value), first)
            CUDA.stream!(second) do
                x .= D
                CUDACore.stall(second.handle, pause)
                D .+= x
            end
            made = CUDA.stream!(() -> (CUDACore.stall(first.handle, pause); D .+ 1), first)
            @test holds(made, fill(2value + 1, 2))
            @test holds(D, [2value, 2value])
            @test holds(x, [value, value])
        end
    end

    @testset "streams overlap, with a $place" for place in (CuArray, DeviceArray)
        @test overlaps() do
            x, i, y = CuArray(zeros(3)), place([1, 3, 3]), place(ones(3))
            function (waits)
                ixview(x, i) .+= y
                ixview(y, i) .+= 1
                waits || return
                ixview(x, [2]) .+= [1.0]
                v = ixview(y, i)
                results = (copy(v), similar(v), CuArray(v), sort(v), cumsum(v), DeviceArray([1]))
                return results, sum(v), v[1], Array(v)
            end
        end
    end

    @testset "memory in a tensor stays in the default stream's order" begin
        CUDA.stream!(non_blocking()) do
            D, seen, bytes = DeviceArray(zeros(2)), CuArray(zeros(2)), 2 * sizeof(Float64)
            managed = IxView.to_dlpack(D)
            data = unsafe_load(Ptr{ManagedTensor}(managed)).data
            for (value, pause) in (1.0 => 0.0, 2.0 => 0.1)
                CUDACore.stall(CUDA.stream().handle, pause)
                fill!(D, value)
                CUDACore.stall(C_NULL, pause)
                CUDACore.call(:cuMemcpyAsync, seen.address, data, bytes, C_NULL)
                fill!(D, 0)
                @test holds(seen, [value, value])
            end
            v = IxView.from_dlpack(managed)
            CUDACore.stall(C_NULL, 0.1)
            CUDACore.call(:cuMemcpyAsync, data, seen.address, bytes, C_NULL)
            @test holds(v, [2.0, 2.0])
        end
    end

    @testset "a DeviceArray is ready for a kernel of CUDA.jl, and stays intact for it" begin
        seen, other = CuArray(zeros(2, 1)), CuStream()
        for (value, writer, reader) in ((1.0, 0.0, 0.0), (2.0, 0.1, 0.0), (3.0, 0.0, 0.1))
            D = CUDA.stream!(() -> DeviceArray(zeros(2, 1)), other)
            CUDACore.stall(other.handle, writer)
            argument = CUDACore.cudaconvert(CUDA.stream!(() -> fill!(D, value), other))
            @test argument isa CUDACore.CuDeviceArray{Float64,2} && argument.dims == (2, 1)
            data, stream = reinterpret(Ptr{Cvoid}, argument.ptr), CUDA.stream().handle
            CUDACore.stall(stream, reader)
            CUDACore.call(:cuMemcpyAsync, seen.address, data, 2 * sizeof(Float64), stream)
            foreach(finalize, (only(D.node.resident).loan, D.node))
            CUDA.stream!(other) do
                foreach(_ -> fill!(DeviceArray{Float64}(undef, 2), -1), 1:4)
            end
            @test holds(seen, fill(value, 2, 1))
        end
    end

    @testset "a tensor is ready on its consumer's stream, and stays intact for it" begin
        consumer = non_blocking()
        seen, stream = CUDA.stream!(() -> CuArray(zeros(2)), consumer), consumer.handle
        for (value, writer, reader) in ((1.0, 0.0, 0.0), (2.0, 0.2, 0.0), (3.0, 0.0, 0.2))
            D = DeviceArray(zeros(2))
            CUDACore.stall(CUDA.stream().handle, writer)
            managed = IxView.to_dlpack(fill!(D, value); stream)
            tensor = unsafe_load(Ptr{ManagedTensor}(managed))
            CUDACore.stall(stream, reader)
            CUDACore.call(:cuMemcpyAsync, seen.address, tensor.data, 2 * sizeof(Float64), stream)
            ccall(tensor.deleter, Cvoid, (Ptr{Cvoid},), managed)
            finalize(D.node)
            foreach(_ -> fill!(DeviceArray{Float64}(undef, 2), -1), 1:4)
            @test CUDA.stream!(() -> holds(seen, [value, value]), consumer)
        end
    end

    @testset "a host array cannot take a CuArray's elements by a statement" begin
        failure = @test_throws IxView.LibraryError zeros(1) .= ixview(CuArray([1.0]), [1])
        @test failure.value.code === :device
    end

    prelude = """
        pushfirst!(LOAD_PATH, $(repr(STAND_IN)))
        using CUDA: CuArray
        x = CuArray(zeros(2))
        """

    @testset "CUDA.jl's NVRTC $major is loaded unless it is too old" for major in (11, 12)
        status, output = in_new_process(
            prelude * "ixview(x, [1]) .+= 1",
            "STAND_IN_NVRTC" => fake_nvrtc(major),
            "IXVIEW_NVRTC" => nothing,
            "IXVIEW_CACHE_DIR" => mktempdir(), # a cached kernel needs no NVRTC
        )
        @test occursin("the library loaded as NVRTC lacks", output) == (major == 12)
        @test major == 11 || status == 1
    end

    @testset "a process waits at exit for the fault of work on a stream" begin
        status, output = in_new_process(prelude * """
            y = IxView.DeviceArray(x)
            ixview(y, CuArray([3])) .+= 1
            """)
        @test occursin("index 3 at position 1 is out of bounds for axis 1", output)
        @test status == 1
        @test !occursin("signal", output)
    end
end
