# `@fused`.

function test_fused(device)
    on = device == IxView.cpu() ? copy : A -> DeviceArray(A; device)
    rng = Xoshiro(5)

    @testset "a flux is one kernel, and a bad face is skipped on both sides" begin
        states = [SVector(1 + rand(rng), rand(rng), rand(rng), 3.0) for _ in 1:5]
        from, to, normals = [1, 2, 3, 1], [2, 3, 5, 4], [SVector(sincos(a)) for a in 1:4]
        u, r, left, right, normal = on.((states, zero(states), from, to, normals))
        line = @__LINE__
        step = IxView.@fused begin
            f = lazy.(Users.riemann.(u[left], u[right], normal))
            r[left] .-= f
            r[right] .+= f
        end
        flux, once = Users.riemann.(states[from], states[to], normals), zero(states)
        view(once, from) .-= flux
        view(once, to) .+= flux
        @test Array(r) ≈ once && Array(f) ≈ flux
        step()
        @test Array(r) ≈ 2once
        @test step.kernels == 1 && occursin("update(add) at $(@__FILE__):$(line + 4)", string(step))
        right[2] = 6
        fault = fault_of(step)
        @test (fault.index, fault.position, fault.statement) == (6, 2, 1)
        @test fault.label == "$(@__FILE__):$(line + 3)"
        @test norm(sum(Array(r))) < 1e-12 && Array(r)[4] ≈ 3once[4]
    end

    @testset "it means its statements in order, on plain arrays too" begin
        halve!(A) = A ./= 2
        function body(wrap)
            x, v, dt, most = on([1.0, 2.0, 4.0]), on([1.0, 0.0, -1.0]), Ref(1.0), on(fill(0.0))
            run = wrap(x, v, dt, most)
            dt[] = 3
            results = run()
            return map(y -> y isa Number ? fill(y) : Array(y), (x, v, most, results...))
        end
        statements = quote
            x .+= dt[] .* v
            old = 2 .* x
            energy = dot(x, v) + sum(abs2, v)
            maximum!(most, x .- 1)
            v .= old ./ energy .+ x[1]
            v[2] += 1
            x[3] = 5
            $halve!(x)
        end
        plain = @eval (x, v, dt, most) -> begin
            x, v, most = map(Array, (x, v, most))
            run() = ($statements; (x, v, most, old, energy))
            run()
            run
        end
        fused = @eval (x, v, dt, most) -> begin
            step = IxView.@fused $statements
            () -> (step(); (x, v, most, old, energy))
        end
        expected, found = (invokelatest(body, wrap)[4:end] for wrap in (plain, fused))
        @test all(map(≈, expected, found))
    end

    @testset "a changed value or method is seen by the next run" begin
        x, y, material = on([1.0, 2.0]), on(zeros(2)), Users.Material(1, 1)
        step = IxView.@fused y[lazy.(round.(Int, material.(x)))] .= Users.weight.(x)
        Users.gravity = 10.0
        step()
        @test holds(y, [10.0, 20.0])
        @eval Users weight(mass) = -mass
        material.density = -1
        x .= [-2, -1]
        step()
        @test holds(y, [1.0, 2.0])
        @eval Users weight(mass) = gravity * mass
    end

    @testset "each run does all that the block says" begin
        x, z, i, r = on([1.0, 2.0]), on(zeros(2)), on([1]), Ref(1.0)
        scaled(k) = r[] * k
        numbers = device == IxView.cpu() ? (1:2) : on([1, 2])
        add!(; to, ref) = to .+= ref[]
        step = IxView.@fused begin
            t = zero(x)
            t[[1, 1]] .+= x
            w = scaled.(numbers)
            z[i[1]] = sum(y -> y^2, x) / norm(w)^2
            add!(to = z, ref = r)
            Base.@. z += t
            old = x[1]
            x[1] = x[2]
            x[2] = old
        end
        @test Array(z) ≈ [1 + 1 + 3, 1] && holds(x, [2.0, 1.0])
        r[], i[1] = 2, 2
        step()
        @test Array(z) ≈ [5 + 2 + 3, 0.25 + 2] && holds(x, [1.0, 2.0])
    end

    @testset "what would happen only once is refused" begin
        x, r = on([1.0, 2.0]), Ref(1.0)
        for block in (:(x = x .+ 1), :(x += x), :((x[1], x[2]) = (1, 2)), :(p.t = 1), :(return))
            @test_throws "a `@fused` block cannot" macroexpand(Suite, :(IxView.@fused $block))
        end
        @test_throws "cannot write to a Base.RefValue" IxView.@fused r[] = 2
        @test_throws "cannot pass to `isequal`" IxView.@fused x .= isequal(x[1], 1)
        @test_throws "only records statements" IxView.@fused for y in x end
        @test_throws "changed a variable" IxView.@fused begin
            c = 1.0
            for _ in 1:2
                c *= 2
                x .+= (y -> c * y).(x)
            end
        end
        @test holds(x, [1.0, 2.0])
    end

    @testset "static vectors are summed" begin
        points = on([SVector(1.0, 2.0), SVector(3.0, 5.0)])
        IxView.@fused total = sum(2 .* points)
        @test total[] == SVector(8.0, 14.0)
    end

    @testset "nothing is read inside, and nothing runs if it throws" begin
        x = on([1.0, 2.0])
        @test_throws "only records statements" IxView.@fused (x .+= 1; sort(x))
        @test_throws "only records statements" IxView.@fused (x .+= 1; first(x))
        @test_throws "cannot be nested" IxView.@fused (x .+= 1; IxView.@fused x .+= 1)
        @test holds(x, [1.0, 2.0])
    end

    if device != IxView.cpu()
        x = on([1.0])
        @test_throws IxView.FusionError IxView.@fused x .= Users.halved.([3.0])
        return
    end
    @testset "a Julia loop runs after what it reads, and once for those that share it" begin
        x, r = [3.0, 5.0], zeros(2)
        step = IxView.@fused begin
            x .*= 2
            f = lazy.(Users.halved.(x))
            r[[1, 1]] .+= f
            r[[2, 2]] .-= f
            x .= f .+ 1
            x .+= f
        end
        @test r == [1.375, -1.375] && x == [1.75 + 0.875, 1.625 + 0.8125]
        @test count("Julia loop", string(step)) == 2
    end
end
