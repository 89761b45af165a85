package provider

import "sync"

// OnSteer hands each message from Steer to deliver, one at a time, until stop
// is called. Once stop returns, no message is taken and deliver is not running.
func (r Request) OnSteer(deliver func(message string)) (stop func()) {
	stopped := make(chan struct{})
	var relay sync.WaitGroup
	relay.Go(func() {
		for {
			select {
			case message, open := <-r.Steer:
				if !open {
					return
				}
				deliver(message)
			case <-stopped:
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopped)
		relay.Wait()
	})
}
