package httpapi

import "errors"

func (s *server) listAccess(*call) error { return errors.ErrUnsupported }

func (s *server) redeliverEvents(*call) error { return errors.ErrUnsupported }
