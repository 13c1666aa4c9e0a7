# `@inbounds` reaches only into compiled code, which the rest of the suite is not.
module Compiled
using IxView
plain(x, i) = IxView.mode(ixview(x, i))
promised(x, i) = IxView.mode(@inbounds ixview(x, i))
with_keyword(x, i) = IxView.mode(@inbounds ixview(x, i; unique = true))
explicit(x, i) = IxView.mode(@inbounds ixview(x, i; mode = :checked))
rewritten(x, i) = IxView.mode(@inbounds @ixviews x[i])
add!(x, i) = IxView.mode(@inbounds ixview(x, i) .+= 1.0)
end
