# The package is as its documents say: their examples give the values that their comments state.

"Call `test(text, examples)` with a page of the repository."
function with_page(test, path)
    root = IxView.checkout()
    if root === nothing
        println("Skipping $path: it is in the repository, not in the package.")
        return @test_skip root !== nothing
    end
    text = read(joinpath(root, path), String)
    return test(text, [found[1] for found in eachmatch(r"```julia\n(.*?)```"s, text)])
end

function test_names()
    names_in(text) = Set(Symbol(found[1]) for found in eachmatch(r"IxView\.(@?\w+!?)", text))
    with_page("docs/julia-reference.md") do text, examples
        @test isempty(symdiff(names_in(text), IxView.PUBLIC))
        @test isempty(examples)  # they belong in the guide, whose examples are run
    end
    with_page("docs/julia.md") do text, _
        @test names_in(text) ⊆ IxView.PUBLIC
    end
end

function test_readme()
    with_page("README.md") do _, examples
        session = Module()
        include_string(session, "data, idx = zeros(4), [1, 1, 4]")
        redirect_stdout(() -> include_string(session, only(examples)), devnull)
        @test Core.eval(session, :data) == [2, 0, 0, 1]
    end
end

test_manual() = with_page((_, examples) -> test_examples(examples), "docs/julia.md")

function test_examples(examples)
    session = Module()
    function after(example, names...)
        redirect_stdout(() -> include_string(session, example), devnull)
        return map(name -> Array(Core.eval(session, name)), names)
    end
    @test length(examples) == 20
    @test after(examples[1], :x, :data) == ([2, 0, 0, 1], [2, 1, 0, 1])
    @test after(examples[2], :grid, :image) == ([1, 0, 6, 0], [1 0; 0 1])
    @test after(examples[3], :out, :grid) == ([0, 71], [2, 0, 12, 0])
    @test after(examples[4], :speeds) == ([1, 0, 2],)
    @test after(examples[5], :spread) == ([(2.0, 3.0), (7.0, 7.0)],)
    @test after(examples[6], :valence, :loads) == ([1, 2, 2, 1], [1, 3, -4, 0])
    @test after(examples[7], :heat, :hottest) == ([6.25, 4, 1.75], fill(6.25))
    @test after(examples[8], :levels) == ([0, 4, 0, 6],)
    @test after(examples[9], :nodes, :rows) == ([20, 0, 50], [1 1; 0 0; 2 2])
    @test after(examples[10], :total) == ([1.0],)
    @test after(examples[11], :z) == ([15, 30, 6],)
    @test after(examples[12], :M) == ([1 2 3; 1 2 3],)
    @test after(examples[13], :counts) == ([5, 3, 5],)
    @test after(examples[14], :columns, :common) == ([2 4 6], fill(6))
    @test after(examples[15], :ranks, :points) == ([2, 2, 1], [10 30 20; 1 3 2])
    @test after(examples[16], :running, :distinct, :bins) == ([7, 9, 16, 25], [7, 2, 9], [1, 2, 1])
    @test after(examples[17], :product, :entries) == ([27, 0, 900], [2, 4, 3])
    @test after(examples[18], :high, :places, :found) == ([4, 6], [2, 4, 0], fill(2))
    @test after(examples[19], :cheap, :drinks, :paid) == (["tea", "jam"], ["tea"], [2.5, 0, 4])
    @test after(examples[20], :x, :y) == ([1, 2, 5], [10, 10])
end
