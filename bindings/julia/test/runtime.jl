function test_runtime(device)
    on(A) = DeviceArray(A; device)

    @testset "a device has a name, and a word that is 0 with no fault" begin
        x = on([0.0])
        @test !isempty(IxView.device_name(device)) && IxView.device(x') == device
        data, place = IxView.fault_flag(x), (device.type, device.id)
        flag = ManagedTensor(; data, device = place, code = 1, bits = 32)
        @test IxView.from_dlpack(address_of(flag))[] === UInt32(0)
    end

    @testset "a view keeps its parts alive" begin
        views = [ixview(on(fill(Float64(k), 1000)), fill(1000, 500)) for k in 1:20]
        GC.gc()
        litter = [fill(-1, 500) for _ in 1:200]
        @test all(holds(views[k], fill(Float64(k), 500)) for k in 1:20)
        empty!(litter)
    end

    @testset "queued work outlives its operands" begin
        total = on(zeros(4))
        for k in 1:50
            ixview(total, on([1, 1, 4])) .+= on(ones(3))
            k % 10 == 0 && GC.gc(false)
        end
        @test holds(total, [100.0, 0, 0, 50])
    end

    @testset "a fault stays with its task" begin
        function work(k)
            x = on(zeros(2))
            for _ in 1:5
                if isodd(k)
                    fault_of(() -> ixview(x, [k + 2]) .+= 1.0).index == k + 2 || return false
                end
                yield()
                ixview(x, [1]) .+= 1.0
            end
            return holds(x, [5.0, 0.0])
        end
        @test all(fetch, [Threads.@spawn(work(k)) for k in 1:6])
    end

    @testset "a finalizer can run a statement, and takes no task's label" begin
        x = on(zeros(2))
        @ixviews x[[1]] .+= 1.0
        labels = [queue.label for queue in IxView.task_queues()]
        Compiled.at_next_collection(() -> ixview(x, [2]) .+= 1.0)
        GC.gc()
        @test [queue.label for queue in IxView.task_queues()] == labels
        @test holds(x, [1.0, 1.0])
    end

    @testset "a finalized array is refused" begin
        x = on(zeros(2))
        used, unused = ixview(x, [1]), ixview(x, [2])
        used .= [1.0]
        finalize(x.node)
        @test_throws "finalized" fill!(x, 0)
        @test_throws "finalized" unused .+= 1
        @test holds(used, [1.0])
    end

    @testset "threads share views, and a process ends cleanly" begin
        script = repr(joinpath(@__DIR__, "threads.jl"))
        @test in_new_process("include($script); print(stress($device))"; threads = 4) ==
              (0, "true")
    end
end

function test_loading()
    missing = joinpath(mktempdir(), "libixview.so")
    withenv("IXVIEW_LIBRARY" => missing) do
        @test_throws ["IXVIEW_LIBRARY does not load", missing] IxView.open_library()
    end
    withenv("IXVIEW_LIBRARY" => nothing) do
        @test_throws ["was not found", "`make "] IxView.open_library([missing])
    end
    withenv("IXVIEW_LIBRARY" => "libc.so.6") do
        @test_throws ["does not load", "ixv_version"] IxView.open_library()
    end
    @test IxView.device(view([1, 2], 1:1)) == IxView.device(1:2) == IxView.cpu()
    @test_throws IxView.LibraryError IxView.device_name(IxView.gpu(1000))
    if IxView.gpu_count() > 0
        code = "IxView.set_nvrtc($(repr(missing))); fill!(IxView.DeviceArray([1]), 2)"
        status, output = in_new_process(code, "IXVIEW_CACHE_DIR" => mktempdir())
        @test status == 1 && occursin("no NVRTC", output)
    end
    IxView.set_nvrtc(nothing)
    IxView.set_threads(3)
    @test IxView.threads() == 3
    IxView.set_threads(0)
    @test isempty(detect_ambiguities(IxView))
end
