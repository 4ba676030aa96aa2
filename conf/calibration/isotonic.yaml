# One rising step function per class.
method: isotonic
