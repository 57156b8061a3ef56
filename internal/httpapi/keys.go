package httpapi

import "errors"

func (s *server) createKey(*call) error { return errors.ErrUnsupported }

func (s *server) listKeys(*call) error { return errors.ErrUnsupported }

func (s *server) revokeKey(*call) error { return errors.ErrUnsupported }
