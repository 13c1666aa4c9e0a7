# The CUDA.jl extension, through the stand-in in stand_in/. With a GPU, its arrays and streams are
# the driver's. With none, the same code runs on host memory, and the tests of order are skipped.

const STAND_IN = joinpath(@__DIR__, "stand_in")
pushfirst!(LOAD_PATH, STAND_IN)
using CUDA: CUDA, CUDACore, CuArray, CuStream

IxView.device(::CuArray{T,N,CUDACore.Host}) where {T,N} = IxView.cpu()

function test_extension()
    @test Base.get_extension(IxView, :IxViewCUDAExt) isa Module
    @test isempty(detect_ambiguities(IxView, Base.get_extension(IxView, :IxViewCUDAExt)))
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
        @test x.owner === i.owner === other !== CUDA.stream()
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

    @testset "the user's NVRTC wins" begin
        @test !withenv(() -> IxView.offer_nvrtc("/theirs.so"), "IXVIEW_NVRTC" => "/mine.so")
        @test !IxView.offer_nvrtc("")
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

    @testset "a DeviceArray keeps its order across streams" begin
        x, D = CuArray(zeros(2)), DeviceArray(zeros(2))
        for (value, pause) in (1.0 => 0.0, 2.0 => 0.2)
            CUDACore.stall(C_NULL, pause)
            fill!(D, value)
            x .= D
            CUDACore.stall(CUDA.stream().handle, pause)
            D .+= x
            @test holds(D, [2value, 2value])
            @test holds(x, [value, value])
        end
    end

    @testset "a tensor is ready on its consumer's stream, and stays intact for it" begin
        seen, stream = CuArray(zeros(2)), CUDA.stream().handle
        for (value, writer, reader) in ((1.0, 0.0, 0.0), (2.0, 0.2, 0.0), (3.0, 0.0, 0.2))
            D = DeviceArray(zeros(2))
            CUDACore.stall(C_NULL, writer)
            managed = IxView.to_dlpack(fill!(D, value); stream)
            tensor = unsafe_load(Ptr{ManagedTensor}(managed))
            CUDACore.stall(stream, reader)
            CUDACore.call(:cuMemcpyAsync, seen.address, tensor.data, 2 * sizeof(Float64), stream)
            ccall(tensor.deleter, Cvoid, (Ptr{Cvoid},), managed)
            finalize(D.node)
            foreach(_ -> fill!(DeviceArray{Float64}(undef, 2), -1), 1:4)
            @test holds(seen, [value, value])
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

    @testset "CUDA.jl's NVRTC is the one that is loaded" begin
        status, output = in_new_process(
            prelude * "ixview(x, [1]) .+= 1",
            "STAND_IN_NVRTC" => "/missing/libnvrtc.so",
            "IXVIEW_NVRTC" => nothing,
            "IXVIEW_CACHE_DIR" => mktempdir(), # a cached kernel needs no NVRTC
        )
        @test status == 1
        @test occursin("/missing/libnvrtc.so", output)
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
