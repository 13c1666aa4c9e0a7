function test_plans(device)
    on(A) = DeviceArray(A; device)
    updates(text) = [found[1] for found in eachmatch(r"\] (\w+)= r", text)]

    @testset "a scatter runs, and shows its strategy and steps" begin
        x, i = on(zeros(3)), on([3, 1, 3])
        text = IxView.explain() do
            ixview(x, i) .+= 1.5
        end
        @test holds(x, [1.5, 0, 3])
        @test occursin("strategy", text)
        @test occursin("index r0 of 3 from 1, else fault", text)
        @test updates(text) == ["add"]
        @test IxView.explain(() -> nothing) == ""
    end

    @testset "a task records its own queues, also new ones" begin
        x, host, i = on(ones(2)), ones(2), [1, 1]
        IxView.synchronize()
        task = @async IxView.explain() do
            ixview(x, i) .*= 3.0
            wait(@async ixview(host, i) .+= 1.0)
            ixview(host, i) .-= 1.0
            IxView.synchronize()
        end
        @test updates(fetch(task)) == ["multiply", "subtract"]
    end

    @testset "nesting is refused, and an exception ends the recording" begin
        x = on(ones(2))
        @test_throws "cannot be nested" IxView.explain(() -> IxView.explain(() -> nothing))
        @test updates(IxView.explain(() -> ixview(x, [1, 1]) .+= 1.0)) == ["add"]
    end
end

function test_graphs(device)
    on(A) = DeviceArray(A; device)

    # Each builds with `gather` and `keep`, which are Base's or ours.
    @testset "a large graph is a source: $name" for (name, build) in Any[
        "fresh gathers" =>
            (gather, keep, x, i) -> foldl(1:300; init = gather(x, i)) do y, _
                return keep.(y .+ gather(x, keep.(i .+ 1)))
            end,
        "squarings" =>
            (gather, keep, x, i) -> foldl((y, _) -> keep.(y .* y), 1:50; init = gather(x, i)),
        "a chain" => function (gather, keep, x, i)
            term = gather(x, i)
            return foldl((y, _) -> keep.(y .+ term), 1:4000; init = term)
        end,
    ]
        x, i = [3, 5, 7, 9], [3, 1, 2]
        expected = build(getindex, identity, x, i)
        # On the CPU, Julia's own memory is borrowed.
        y = build(ixview, lazy, device == IxView.cpu() ? x : on(x), on(i))
        out, total = on([0, 0, 0]), on([0, 0])
        out .= y
        ixview(total, on([2, 1, 2])) .+= y
        @test holds(out, expected)
        @test holds(total, [expected[2], expected[1] + expected[3]])
        @test holds(copy(y), expected)
        @test sum(y) == sum(expected)
    end

    @testset "every vector of a large graph is checked" begin
        a, b = [1, 1], [1, 1]
        y = foldl((y, _) -> lazy.(y .* y), 1:50; init = lazy.(ixview(a, [1, 2]) .* b))
        @test holds(y, [1, 1])
        push!(b, 1)
        @test_throws "resized or moved" Array(y)
    end
end
