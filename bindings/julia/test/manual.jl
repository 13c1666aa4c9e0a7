# The examples of docs/julia.md run, and give the values that their comments state.

function test_manual()
    root = IxView.checkout()
    if root === nothing
        println("Skipping the manual's examples: they are in the repository, not in the package.")
        return @test_skip root !== nothing
    end
    text = read(joinpath(root, "docs", "julia.md"), String)
    examples = [found[1] for found in eachmatch(r"```julia\n(.*?)```"s, text)]
    session = Module()
    function after(example, names...)
        redirect_stdout(() -> include_string(session, example), devnull)
        return map(name -> Array(Core.eval(session, name)), names)
    end
    @test length(examples) == 14
    @test after(examples[1], :x, :data) == ([2, 0, 0, 1], [2, 1, 0, 1])
    @test after(examples[2], :grid, :image) == ([1, 0, 6, 0], [1 0; 0 1])
    @test after(examples[3], :out, :grid) == ([0, 71], [2, 0, 12, 0])
    @test after(examples[4], :levels) == ([0, 4, 0, 6],)
    @test after(examples[5], :nodes, :rows) == ([20, 0, 50], [1 1; 0 0; 2 2])
    @test after(examples[6], :total) == ([1.0],)
    @test after(examples[7], :z) == ([15, 30, 6],)
    @test after(examples[8], :M) == ([1 2 3; 1 2 3],)
    @test after(examples[9], :counts) == ([5, 3, 5],)
    @test after(examples[10], :columns, :common) == ([2 4 6], fill(6))
    @test after(examples[11], :ranks, :points) == ([2, 2, 1], [10 30 20; 1 3 2])
    @test after(examples[12], :high, :places, :found) == ([4, 6], [2, 4, 0], fill(2))
    @test after(examples[13], :cheap) == (["tea", "jam"],)
    @test after(examples[14], :x, :y) == ([1, 2, 5], [10, 10])
end
