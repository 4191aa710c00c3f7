// Package server is Loupe in one process: the same handlers, loop and store as the functions, on an
// embedded table, with goroutines for the workflow.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/superset-loupe/loupe/local/bolt"
	"github.com/superset-loupe/loupe/shared/agent"
	"github.com/superset-loupe/loupe/shared/api"
	"github.com/superset-loupe/loupe/shared/assemble"
	"github.com/superset-loupe/loupe/shared/chat"
	"github.com/superset-loupe/loupe/shared/config"
	"github.com/superset-loupe/loupe/shared/store"
	"github.com/superset-loupe/loupe/shared/suggest"
)

const (
	mergeFor   = 10 * time.Millisecond
	drainFor   = 20 * time.Second
	sweepEvery = 10 * time.Second
	pruneEvery = time.Hour
)

// Options say what to serve.
type Options struct {
	Config   *config.Config // with its secrets resolved
	Data     string         // the folder of the store
	Registry *assemble.Registry
}

// Server is a Loupe that is ready to serve.
type Server struct {
	Agent *agent.Agent
	Host  *Host
	Table *bolt.Table

	handler http.Handler
	life    context.Context // ends when unfinished work must stop
	end     context.CancelFunc
	work    sync.WaitGroup
}

// Open opens the store and the host, and builds the agent. With no model configured, it uses the planner.
func Open(ctx context.Context, options Options) (_ *Server, err error) {
	s := &Server{}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	defer func() {
		if err != nil {
			_ = s.Close()
		}
	}()
	if s.Table, err = bolt.OpenFolder(options.Data); err != nil {
		return nil, err
	}
	keys, err := loadKeys(options.Data)
	if err != nil {
		return nil, err
	}
	cfg := options.Config
	if s.Host, err = OpenHost(ctx, cfg, keys.token); err != nil {
		return nil, err
	}
	storeOptions := api.StoreOptions(cfg)
	storeOptions.Sealer, storeOptions.MergeFor, storeOptions.SoleProcess = keys, mergeFor, true
	if s.Agent, err = NewAgent(ctx, options.Registry, cfg, store.New(s.Table, storeOptions), s.Host.Host); err != nil {
		return nil, err
	}
	s.handler = s.routes(cfg)
	return s, nil
}

func (s *Server) routes(cfg *config.Config) http.Handler {
	routes := (&api.Server{
		Config: cfg, Store: s.Agent.Store, Identify: s.Host.Identify, Tools: s.Agent.ToolsOf, Start: s.start, Suggest: suggest.For(s.Agent),
		Drive: func(viewer context.Context, ref chat.RunRef) {
			select { // the work outlives its viewer, who may come back
			case <-s.drive(ref):
			case <-viewer.Done():
			}
		},
	}).Handler(api.Routes...)
	if s.Host.Page == nil {
		return routes
	}
	mux := http.NewServeMux()
	mux.Handle(api.Prefix+"/", routes)
	mux.Handle("/healthz", routes)
	mux.Handle("/", s.Host.Page)
	return mux
}

func (s *Server) drive(ref chat.RunRef) <-chan struct{} {
	done := make(chan struct{})
	s.work.Go(func() {
		defer close(done)
		s.Agent.Drive(s.life, s.life, ref)
	})
	return done
}

func (s *Server) start(_ context.Context, ref chat.RunRef) error {
	s.drive(ref)
	return nil
}

// Serve takes over unfinished runs and answers requests until ctx ends. It then gives the runs under way
// time to finish; any that do not are taken over at the next start.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	web := &http.Server{
		Handler: s.handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		BaseContext: func(net.Listener) context.Context { return s.life },
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.work.Go(func() { s.keepHouse(ctx) })
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	defer time.AfterFunc(drainFor, s.end).Stop()
	_ = web.Shutdown(s.life) // it fails only when the time is up
	s.work.Wait()
	return web.Close()
}

// keepHouse does what the schedule and the table's expiry do in the cloud.
func (s *Server) keepHouse(ctx context.Context) {
	var pruned time.Time
	for ticks := time.Tick(sweepEvery); ; {
		err := s.Agent.Store.Sweep(ctx, s.start)
		if time.Since(pruned) > pruneEvery {
			pruned, err = time.Now(), errors.Join(err, s.Agent.Store.PruneAll(ctx), s.Table.Expire(ctx))
		}
		if err != nil && ctx.Err() == nil {
			slog.Error("housekeeping failed", "error", err)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// Close stops any work and releases the agent, the host and the store.
func (s *Server) Close() (err error) {
	s.end()
	s.work.Wait()
	if s.Agent != nil {
		s.Agent.Close()
	}
	if s.Host != nil {
		err = s.Host.Close()
	}
	if s.Table != nil {
		err = errors.Join(err, s.Table.Close())
	}
	return err
}

// Start opens a server on a free loopback port, and returns its URL and a function that stops it at once.
func Start(ctx context.Context, options Options) (_ *Server, url string, stop func(), _ error) {
	s, err := Open(ctx, options)
	if err != nil {
		return nil, "", nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, "", nil, errors.Join(err, s.Close())
	}
	served := make(chan struct{})
	go func() {
		defer close(served)
		_ = s.Serve(s.life, listener) // its clients see any failure
	}()
	return s, "http://" + listener.Addr().String(), sync.OnceFunc(func() { s.end(); <-served; _ = s.Close() }), nil
}
