package sandbox

// WithABI makes the options stand in for a kernel whose Landlock is no newer than abi.
func (o Options) WithABI(abi int) Options {
	o.maxABI = abi
	return o
}

// ProveOn runs the start-up proof against a file of the test's choice.
var ProveOn = (*Box).proveOn

// KillWarden kills the sandbox's own warden, and waits for it to go.
func (s *Sandbox) KillWarden() error {
	err := s.warden.process.Kill()
	<-s.warden.exited
	return err
}

// SetTaskLimit lowers the process limit of later boxes, so that a test needs few processes.
func (s *Sandbox) SetTaskLimit(taskCount int) { s.defaultLimits.TaskCount = taskCount }

// SetOOMKillCounter replaces the kernel's count of processes killed for lack of memory.
func (s *Sandbox) SetOOMKillCounter(count func() int64) { s.countOOMKills = count }
