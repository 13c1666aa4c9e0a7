# What happens between a fault and its report, and who gets the report.

function test_dropping(device)
    on(A) = DeviceArray(A; device)
    after_fault(work) = fault_of(() -> (leave_fault(device, 9); work()))
    x = on([3.0, 1.0, 2.0])

    @testset "new memory is written once, and then protected" begin
        y = similar(x)
        @test after_fault(() -> y .= 2 .* x).dropped == 0
        @test holds(y, [6.0, 2.0, 4.0])
        @test after_fault(() -> y .= x).dropped == 1
        @test holds(y, [6.0, 2.0, 4.0])
    end

    @testset "so is what was first written in another way" begin
        y, z = similar(x), similar(x)
        ixview(y, [1, 2, 3]) .= 7
        IxView.compact!(z, x, [true, true, true])
        @test all(A -> after_fault(() -> fill!(A, 0)).dropped == 1, (y, z))
        @test holds(y, fill(7.0, 3)) && holds(z, [3.0, 1.0, 2.0])
    end

    @testset "no result is dropped: $f" for f in (copy, Base.copymutable, -, sortperm)
        @test after_fault(() -> f(x)).dropped == 0
    end

    @testset "a later fault is only counted" begin
        fault = after_fault(() -> copy(ixview(x, [4, 1, 5])))
        @test (fault.index, fault.count, fault.later_count) == (9, 1, 2)
        @test occursin("(1 bad element; 2 more bad elements later)", sprint(showerror, fault))
    end
end

"Results that are handed out before the host has seen the fault."
function test_results_behind_a_fault()
    values = [3.0, -0.0, NaN, 0.0, 1.0]
    x, good, bad = DeviceArray(values), DeviceArray([5, 1]), DeviceArray([9])
    kept = DeviceArray([1.0])
    results = Any[
        () -> copy(x),
        () -> zero(x),
        () -> x[good] .+ 1,
        () -> IxView.reduce(+, ixview(x, good)),
        () -> sort(x),
        () -> sortperm(x; rev = true),
        () -> cumsum(ixview(x, good)),
        () -> IxView.reduce_groups(+, ixview(x, good), good, 5),
    ]
    expected = Any[values, zeros(5), [2.0, 4.0], fill(4.0), sort(values), [3, 1, 5, 4, 2]]
    push!(expected, [1.0, 4.0], [3.0, 0.0, 0.0, 0.0, 1.0])
    # Loading a kernel waits for the device, and so does the finalizer of a stand-in's array.
    faulting() = ixview(kept, bad) .+= 1
    foreach(result -> result(), results)
    fault_of(faulting)
    fault_of(() -> (kept .= 2; faulting()))
    GC.gc()
    found = Any[]
    fault = fault_of() do
        CUDACore.stall(C_NULL, 1.0)
        faulting()
        foreach(result -> push!(found, result()), results)
        kept .= 3
    end
    @test (fault.index, fault.dropped) == (9, 1)
    @test length(found) == length(expected) && all(map(holds, found, expected))
    @test holds(kept, [2.0])

    # Its pieces would be dropped, so it waits for the fault.
    @test holds(vcat(x, x), vcat(values, values))
    CUDACore.stall(C_NULL, 0.2)
    faulting()
    @test_throws IxView.BoundsError vcat(x, x)
end

function test_ended_tasks(device)
    # The CPU's statements throw their own faults, so its queues are released only now and then.
    function release_cpu_queues()
        device == IxView.cpu() && IxView.sweep!(IxView.CPU_QUEUES)
    end
    next_index() = fault_of(() -> nothing).index

    @testset "each goes to one `synchronize`, and to no poll" begin
        tasks = [Threads.@spawn(leave_fault(device, index)) for index in 5:7]
        foreach(wait, tasks)
        release_cpu_queues()
        @test holds(DeviceArray([1]; device) .+ 1, [2])
        @test sort([next_index() for _ in tasks]) == 5:7
        @test IxView.synchronize() === nothing
    end

    @testset "also if the task has been collected" begin
        Compiled.run_and_forget(() -> leave_fault(device, 8))
        GC.gc()
        @test next_index() == 8
    end

    @testset "a task that lives keeps its own" begin
        queued, resume = Base.Event(), Base.Event()
        task = Threads.@spawn fault_of() do
            leave_fault(device, 4)
            notify(queued)
            wait(resume)
        end
        wait(queued)
        release_cpu_queues()
        @test IxView.synchronize() === nothing
        notify(resume)
        @test fetch(task).index == 4
    end

    device == IxView.cpu() || @testset "a finalizer's goes to `synchronize`" begin
        leave_fault(device, 2)
        @test next_index() == 2
        Compiled.at_next_collection(() -> leave_fault(device, 3))
        GC.gc()
        @test next_index() == 3
    end

    @testset "the queues of tasks that are still referred to do not pile up" begin
        x, entries = DeviceArray([0]; device), IxView.registry_of(device).entries
        tasks = map(_ -> (task = Threads.@spawn(x .+= 1); wait(task); task), 1:500)
        @test length(entries) < 150
        @test holds(x, [length(tasks)])
    end
end

function test_exit(device)
    prelude = "include($(repr(joinpath(@__DIR__, "unread.jl")))); device = $device"
    message = "IxView: a fault was never read: IxView.BoundsError: index"

    @testset "unread faults are printed once, and change status 0" begin
        status, output = in_new_process("""$prelude
            atexit(() -> println("hook"))
            wait(Threads.@spawn leave_fault(device, 5)); GC.gc()
            wait(Threads.@spawn leave_fault(device, 6))
            leave_fault(device, 7)""")
        @test status == 1
        @test all(index -> occursin("$message $index at position 1", output), 5:7)
        @test count("out of bounds", output) == 3 && count("hook", output) == 1
    end

    @testset "another status stays" begin
        status, output = in_new_process("$prelude; leave_fault(device, 5); exit(3)")
        @test status == 3 && occursin(message, output)
    end

    @testset "a fault of an exit hook that runs after ours counts too" begin
        code = "$prelude; push!(Base.atexit_hooks, () -> leave_fault(device, 5))"
        status, output = in_new_process(code)
        @test status == 1 && count("index 5 at position 1", output) == 1
    end
end
